"""Fit the claim check on one half of eval/support, and report on the other.

    python -m benchmarks.support SHARED_DIR CACHE.jsonl

The entailment model takes some 80 CPU seconds, and what it gives is kept in CACHE. The weights that are printed are
those of orchestrator/quoting/support.py, but for its stricter bias. The last line only reads the unseen half's
curve at nine in ten: nothing is chosen by it.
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
    """A logistic model."""
    found = [support.features(p["claim"], Grounds(p["quote"]), weigh(p["quote"], p["claim"])[0]) for p in pairs]
    x, y = np.array([list(each.values()) for each in found], float), np.array([p["supported"] for p in pairs])
    weights, ridge = np.zeros(x.shape[1]), np.eye(x.shape[1])
    for _ in range(20):
        p = 1 / (1 + np.exp(-x @ weights))
        weights -= np.linalg.solve(x.T * (p * (1 - p)) @ x + ridge, x.T @ (p - y) + weights)
    support.WEIGHTS.update(zip(found[0], weights.round(2).tolist(), strict=True))


def let_nine_in_ten_stand(pairs: list[dict], weigh: Weigh) -> None:
    """Set the lowest bias at which they do, after all the rules."""

    def needed(pair: dict) -> float:
        for bias in (-np.inf, np.inf):  # where a rule settles it, no bias matters
            support.WEIGHTS["bias"] = bias
            if bool(standing(pair, weigh)) == (bias < 0):
                return bias
        found = support.features(pair["claim"], Grounds(pair["quote"]), weigh(pair["quote"], pair["claim"])[0])
        return -sum(support.WEIGHTS[name] * value for name, value in found.items() if name != "bias")

    biases = [needed(pair) for pair in pairs if pair["supported"]]
    support.WEIGHTS["bias"] = round(float(np.quantile(biases, STANDING, method="inverted_cdf")) + 0.005, 2)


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
    support.LEAST_ENTAILED = support.FEW_SHARED = 0
    fit(fitted, weigh)
    for half, name in ((fitted, "the fitted half's"), (unseen, "its own")):
        let_nine_in_ten_stand(half, weigh)
        print(f"  set so that nine in ten of {name} supported stand:", figures(unseen, weigh), support.WEIGHTS)


if __name__ == "__main__":
    main()
