"""Tokens, dollars and budgets."""

import sys

import pytest

from adapters.chat.prices import price
from orchestrator.errors import BadInput, BadReply, BudgetSpent
from orchestrator.model.settings import ModelSpec
from orchestrator.model.values import Usage
from tests.support.model import answer, completion

pytestmark = pytest.mark.anyio

COUNTED = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}
RATES = {"usd_per_million": {"input": 2, "output": 10}}
MANY = [f"Passage {n} says that the sky is blue. " + "Light scatters in the air. " * 30 for n in range(20)]


@pytest.mark.parametrize(
    ("spec", "usage", "spent"),
    [
        (RATES, COUNTED | {"cost": 0.5}, Usage(tokens=1100, usd=0.003)),
        (RATES, COUNTED | {"total_tokens": 1200}, Usage(tokens=1200, usd=0.004)),
        ({}, COUNTED | {"cost": 0.5}, Usage(tokens=1100, usd=0.5)),
        ({"name": "gpt-4o-mini"}, COUNTED, Usage(tokens=1100)),
    ],
)
async def test_the_users_price_comes_before_the_replys_and_no_price_list_is_loaded_for_a_local_model(
    desk, model, monkeypatch, spec, usage, spent
):
    monkeypatch.setitem(sys.modules, "genai_prices", None)
    model.queue(completion(answer(), usage=usage))
    one = desk(spec)
    one.writer.check_budget(one.call.settings.budget)
    await one.write()
    assert one.call.usage == spent


async def test_the_published_price_holds_a_dollar_budget(desk, model):
    model.queue(completion(answer(), usage=COUNTED))
    one = desk({"name": "gpt-4o-mini"}, budget={"usd": 1})
    await one.write()
    assert one.call.usage.usd == pytest.approx(0.00021)


def test_cached_tokens_cost_less():
    spec, url = ModelSpec(name="gpt-4o-mini"), "https://api.openai.com/v1/chat/completions"
    assert 0 < price(spec, url, 1000, 100, cached=800) < price(spec, url, 1000, 100)


async def test_a_dollar_budget_for_a_model_of_unknown_price_says_what_to_set(desk):
    one = desk(budget={"usd": 1})
    with pytest.raises(BadInput, match=r"'stand-in'.*model\.usd_per_million"):
        one.writer.check_budget(one.call.settings.budget)


@pytest.mark.parametrize("usage", [None, {"prompt_tokens": 0, "completion_tokens": 0}, {"prompt_tokens": "many"}])
async def test_even_a_useless_reply_is_paid_for_by_estimate_when_the_server_gives_no_count(desk, model, usage):
    model.queue(completion(None, finish="length", usage=usage), completion(answer(gaps=["word " * 140]), usage=usage))
    one = desk(RATES)
    with pytest.raises(BadReply):
        await one.write()
    cut_off = one.call.usage
    await one.write()
    assert cut_off.tokens > model.requests[0]["max_tokens"] + 150 and cut_off.usd > 0
    assert 400 < one.call.usage.tokens - cut_off.tokens < 800


@pytest.mark.parametrize("budget", [{"tokens": 1500}, {"tokens": 520}, {"usd": 0.005}])
async def test_a_small_budget_shrinks_prompt_and_cap_so_that_even_the_longest_reply_keeps_it(desk, model, budget):
    assert (await desk(RATES, budget=budget).write(*MANY)).claims
    [body] = model.requests
    sent, cap = sum(len(message["content"]) for message in body["messages"]) / 3, body["max_tokens"]
    assert sent + cap <= budget.get("tokens", 4096) and (2 * sent + 10 * cap) / 1e6 <= budget.get("usd", 1)


@pytest.mark.parametrize("budget", [{"tokens": 0}, {"tokens": 200}, {"usd": 0.0001}])
async def test_no_request_is_made_that_the_budget_cannot_pay_for(desk, model, budget):
    one = desk(RATES, budget=budget)
    with pytest.raises(BudgetSpent):
        await one.write(*MANY)
    with pytest.raises(BudgetSpent):
        await one.writer.propose(one.brief(*MANY), (), one.call)
    assert model.requests == []
