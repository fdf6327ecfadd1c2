"""A `Call` for trying an adapter with no run around it."""

from contextlib import nullcontext

from orchestrator.errors import BudgetSpent
from orchestrator.model.settings import Settings
from orchestrator.model.values import Usage


class LoneCall:
    def __init__(self, question="What is asked?", **settings):
        self.settings = Settings.model_validate({"question": question, "sources": [{"docs": "."}]} | settings)
        self.today = "2026-01-15"
        self.sent = []  # (service, method, url, body)
        self.manifests = []
        self.usage = Usage()

    async def sending(self, service, method, url, body=""):
        self.sent.append((service, method, url, body))

    async def discovered(self, manifest):
        self.manifests.append(manifest)

    def queueing(self):
        return nullcontext()

    def afford(self, estimate):
        total, budget = self.usage + estimate, self.settings.budget
        if (budget.tokens is not None and total.tokens > budget.tokens) or (
            budget.usd is not None and total.usd > budget.usd
        ):
            raise BudgetSpent("the budget is spent")

    def spend(self, usage):
        self.usage += usage
