"""Each example passes every check that a run makes before its first request. Nothing here opens a connection."""

from pathlib import Path

import pytest

from orchestrator.errors import BadInput
from research.config.question_file import load_settings
from research.wiring import Toolbox

pytestmark = pytest.mark.anyio

EXAMPLES = Path(__file__).parent.parent / "examples"
VARIABLES = {
    "protected-site.yaml": ["COMPANY_AGENT_TOKEN"],
    "jev-hosted-model.yaml": ["TYPESAFE_API_KEY", "OPENAI_API_KEY"],
}


async def checked(name):
    settings = load_settings(file=EXAMPLES / name)
    async with Toolbox() as tools:
        await tools.check(settings)
    return settings


@pytest.mark.parametrize("name", sorted(path.name for path in EXAMPLES.glob("*.yaml")))
async def test_an_example_is_valid_with_the_variables_that_it_names_and_asks_for_each(name, monkeypatch):
    for variable in VARIABLES.get(name, []):
        monkeypatch.setenv(variable, "an-example-value")
    assert (await checked(name)).question.endswith("?")
    for variable in VARIABLES.get(name, []):
        assert f"{variable}=" in (EXAMPLES / name).read_text(encoding="utf-8")
        with monkeypatch.context() as without:
            without.delenv(variable)
            with pytest.raises(BadInput, match=variable):
                await checked(name)


async def test_the_ollama_example_is_private_and_reads_the_manual():
    settings = await checked("ollama-private.yaml")
    assert settings.private and Path(settings.sources[0].target, "writer.md").is_file()


def test_yes_and_no_are_words_in_a_list_of_choices():
    assert load_settings(file=EXAMPLES / "jev-hosted-model.yaml").choices == ("yes", "no", "only with limits")
