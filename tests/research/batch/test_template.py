import pytest

from orchestrator.errors import BadInput
from orchestrator.model.settings import Settings
from research.batch.rows import key_of
from research.batch.template import Template
from research.config.question_file import Layer, read_layer


def template(**config):
    return Template([Layer(config)])


def test_columns_fill_the_question_queries_and_domains_whatever_their_case():
    made = template(question="Who owns {Vendor Name}?", queries=["{vendor_name} owner"], include_domains=["{site}"])
    own = made.own({"VENDOR NAME": " Acme ", "Site": "https://www.acme.test/about; acme.example", "max_rounds": 9})
    assert own == {
        "question": "Who owns Acme?",
        "queries": ("Acme owner",),
        "include_domains": ("www.acme.test", "acme.example"),
    }


def test_a_value_is_data_even_with_braces_in_it():
    own = template(question="Is {a} {{b}} or {b.__class__}?").own({"a": "{b.__class__} {0} {", "b.__class__": "\\1"})
    assert own["question"] == "Is {b.__class__} {0} { {b} or \\1?"


def test_layout_and_control_characters_in_a_value_do_not_reach_the_question():
    own = template(question="Who owns {vendor}?").own({"vendor": "\x1b[32mAcme\xa0&\nSons\x00"})
    assert own["question"] == "Who owns Acme & Sons?"


def test_a_question_column_beats_a_config_question_that_names_no_column():
    assert template(question="Left over").own({"question": "What is {x}?"})["question"] == "What is {x}?"


def test_one_question_can_be_put_to_each_rows_site(tmp_path):
    (config := tmp_path / "base.yaml").write_text("question: Is there an SLA?\ninclude_domains: [{site}]\n")
    made = Template([read_layer(config)])
    assert (made.columns, made.own({"site": "acme.test"})["include_domains"]) == (("site",), ("acme.test",))


@pytest.mark.parametrize("site", ["", " ", None, "n/a", "com", "*", "Acme Inc.", ",", "*.com"])
def test_an_empty_or_bad_cell_never_widens_include_domains(site):
    with pytest.raises(BadInput, match="include_domains"):
        template(include_domains=["{site}"]).own({"question": "Why?", "site": site})


def test_an_empty_cell_drops_its_query_or_domain_where_others_remain():
    made = template(queries=["{alias} owner", "{question}"], include_domains=["{team}.acme.test", "sec.example"])
    assert made.own({"question": "Why?"}) == {
        "question": "Why?",
        "queries": ("Why?",),
        "include_domains": ("sec.example",),
    }


def test_a_question_with_a_hole_is_not_asked():
    with pytest.raises(BadInput, match="'vendor' is empty"):
        template(question="Who owns {vendor}?").own({"vendor": ""})


def test_a_column_where_none_is_filled_is_refused():
    with pytest.raises(BadInput, match=r"exclude_domains: \{site\} in the config is not filled"):
        template(exclude_domains=["{site}"])


def test_a_row_is_known_by_what_can_change_its_answer():
    def key(row_id="1", **settings):
        return key_of(row_id, Settings.model_validate({"question": "Why?", "model": "m"} | settings))

    priced = {"name": "m", "timeout": 9, "usd_per_million": {"input": 1, "output": 2}}
    assert key() == key(limits={"per_host": 1}) == key(model=priced) == key(max_rounds=3) == key(embedder="Auto")
    others = [key("2"), key(question="How?"), key(top_k=2), key(model="n"), key(sources=["wikipedia"])]
    assert len({key(), key(embedder="none"), *others}) == 7
