"""Yes, no, or one of the user's `choices`, by an entailment model. English only.

The question becomes a statement and its denial (`statements`). Passages are cut into clauses (`clauses`), the likeliest
few are read against both (`shortlist`), and a small fitted model weighs what was found (`weighing`).
"""

from adapters.judges.local.verdicts.decision import Chosen, Decision, PassageSpan, decide
from adapters.judges.local.verdicts.shortlist import Candidate
from adapters.judges.local.verdicts.statements import is_polar

__all__ = ["Candidate", "Chosen", "Decision", "PassageSpan", "decide", "is_polar"]
