"""Fit the claim check on one half of eval/support, and report on the other.

    python -m benchmarks.support SHARED_DIR CACHE.jsonl

The entailment model takes some 80 CPU seconds, and what it gives is kept in CACHE. The weights that are printed are
those of orchestrator/quoting/support.py, but for its stricter bias.
"""

import argparse
import json
from hashlib import sha256
from pathlib import Path

import numpy as np

from adapters.models import store
from orchestrator.quoting import support
from orchestrator.quoting.support import Grounds, Weigh

STANDING = 0.9


def rows(file: Path) -> list:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]


def weighed(pairs: list[dict], cache: Path) -> Weigh:
    if not cache.exists():
        entailer = store.ENTAILER.get(download=True)
        found = ((pair["quote"], pair["claim"], entailer.weigh(pair["quote"], pair["claim"])) for pair in pairs)
        cache.write_text("".join(json.dumps([q, c, w.entailed, w.contradicted]) + "\n" for q, c, w in found))
    known = {(quote, claim): tuple(rest) for quote, claim, *rest in rows(cache)}
    return lambda quote, claim: known[quote, claim]


def standing(pair: dict, weigh: Weigh) -> str | None:
    return support.standing(pair["claim"], "stated", Grounds(pair["quote"]), weigh)


def figures(pairs: list[dict], weigh: Weigh) -> str:
    true, false = ([bool(standing(p, weigh)) for p in pairs if p["supported"] == label] for label in (True, False))
    return (
        f"{sum(true) / len(true):.0%} of {len(true)} supported stand, "
        f"{1 - sum(false) / len(false):.0%} of {len(false)} unsupported fall"
    )


def fit(pairs: list[dict], weigh: Weigh) -> None:
    """A logistic model, with the lowest bias at which nine in ten supported claims stand after all the rules."""
    found = [support.features(p["claim"], Grounds(p["quote"]), weigh(p["quote"], p["claim"])[0]) for p in pairs]
    x, y = np.array([list(each.values()) for each in found], float), np.array([p["supported"] for p in pairs])
    weights, ridge = np.zeros(x.shape[1]), np.eye(x.shape[1])
    for _ in range(20):
        p = 1 / (1 + np.exp(-x @ weights))
        weights -= np.linalg.solve(x.T * (p * (1 - p)) @ x + ridge, x.T @ (p - y) + weights)
    support.WEIGHTS.update(zip(found[0], weights.round(2).tolist(), strict=True))
    supported = [pair for pair in pairs if pair["supported"]]
    scores = x[y][:, 1:] @ weights.round(2)[1:]
    for bias, sure in ((-np.inf, np.inf), (np.inf, None)):
        support.WEIGHTS["bias"] = bias
        stood = np.array([bool(standing(pair, weigh)) for pair in supported])
        scores = np.where(stood, sure, scores) if sure else np.where(stood, scores, -np.inf)
    support.WEIGHTS["bias"] = round(0.01 - float(np.sort(scores)[int((1 - STANDING) * len(scores))]), 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("cache", type=Path)
    options = parser.parse_args()
    pairs = rows(options.shared / "eval" / "support" / "pairs.jsonl")
    weigh = weighed(pairs, options.cache)
    fitted, unseen = ([p for p in pairs if sha256(p["id"].encode()).digest()[0] % 2 == half] for half in (0, 1))
    print("On the unseen half\n  as shipped:", figures(unseen, weigh))
    print("  with no entailment model:", figures(unseen, support.no_model))
    support.LEAST_ENTAILED = 0
    fit(fitted, weigh)
    print("  set so that nine in ten of the other half's supported stand:", figures(unseen, weigh), support.WEIGHTS)


if __name__ == "__main__":
    main()
