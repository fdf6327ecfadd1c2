from orchestrator.model.values import Evidence, Query
from orchestrator.policy.candidates import from_evidence
from orchestrator.ports.judge import Brief
from orchestrator.text.names import names

QUESTION = "Where was the designer of Gull Rock Light born?"
TEXT = "Gull Rock Light stands off Tarn. Its designer was Ada Brook."


def offered(*, tried=(), confidential=False):
    piece = Evidence(id="e1", key="a", url="", title="Gull Rock Light", text=TEXT, confidential=confidential)
    return from_evidence(Brief(question=QUESTION, evidence=[piece], tried=tried))


def test_a_name_that_the_evidence_brings_up_is_joined_to_what_the_question_lacks():
    assert [query.text for query in offered()] == ["Ada Brook born", "Tarn born"]


def test_a_name_is_followed_once():
    tried = Query(text="ada brook birthplace", name="Ada Brook", origin="evidence")
    assert [query.name for query in offered(tried=[tried])] == ["Tarn"]


def test_a_query_made_from_confidential_evidence_is_confidential():
    assert [query.confidential for query in offered(confidential=True)] == [True, True]


def test_names_keep_their_small_words_and_initials_and_take_in_identifiers():
    text = "The Duke of Tarn met J. Brook about KILN_FULL. Errors are rare, and errors pass."
    assert [text[start:end] for start, end in names(text)] == ["Duke of Tarn", "J. Brook", "KILN_FULL"]
