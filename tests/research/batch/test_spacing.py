from research.batch.spacing import Spacing


def settled(concurrency, seconds):
    spacing = Spacing(concurrency)
    for _ in range(100):
        spacing.took(seconds)
    return spacing.gap


def test_the_first_rows_start_at_once():
    assert Spacing(64).gap == 0


def test_rows_start_a_little_more_often_than_they_end():
    assert 0.5 * 3.2 / 64 < settled(64, 3.2) < 3.2 / 64


def test_slow_rows_never_hold_quick_ones_back_for_long():
    assert settled(1, 300) == 0.1
