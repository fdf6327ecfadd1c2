import time

from orchestrator.text.numerals import lacking


def test_a_long_run_of_digits_before_a_footnote_mark_is_read_once():
    started = time.process_time()
    assert lacking("7 of them", "1" * 50_000 + "²") == {"7"}
    assert time.process_time() - started < 2


def test_a_power_does_not_hold_its_base():
    assert lacking("10 pages", "10⁶ pages") == {"10"}
