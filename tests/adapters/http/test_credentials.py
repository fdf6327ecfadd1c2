import pytest

from adapters.http.credentials import fingerprint, headers_from_env, scrub, secrets_in
from orchestrator.errors import BadInput


def test_a_pasted_value_loses_its_trailing_line_break(monkeypatch):
    monkeypatch.setenv("SITE_TOKEN", " Bearer abc\r\n")
    assert headers_from_env({"Authorization": "SITE_TOKEN"}) == {"Authorization": "Bearer abc"}


@pytest.mark.parametrize("value", ["", "  ", "hunter2\nX-Other: 1", "hunter2é"])
def test_an_unusable_variable_is_named_and_its_value_is_not(monkeypatch, value):
    monkeypatch.setenv("SITE_TOKEN", value)
    with pytest.raises(BadInput, match="SITE_TOKEN") as error:
        headers_from_env({"Authorization": "SITE_TOKEN"})
    assert "hunter2" not in str(error.value)


def test_a_fingerprint_tells_credentials_apart_whatever_the_case_of_their_names():
    assert fingerprint({}) == ""
    assert fingerprint({"X-Key": "one"}) == fingerprint({"x-key": "one"}) != fingerprint({"X-Key": "two"})


def test_a_secret_is_scrubbed_in_each_form_that_it_may_come_back_in():
    sent = {"Authorization": "Basic bWU6aHVudGVyMg==", "X-Key": "ab/cd+ef", "Cookie": "a=1; sid=s3ssion"}
    secrets = secrets_in(sent | {"Accept": "text/markdown"})
    echoed = r"bWU6aHVudGVyMg== hunter2 ab/cd+ef ab\/cd+ef ab%2Fcd%2Bef s3ssion text/markdown"
    assert scrub(echoed, secrets) == "[secret] " * 6 + "text/markdown"
