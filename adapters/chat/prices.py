"""What a model's tokens cost."""

from contextlib import suppress

from orchestrator.model.settings import ModelSpec


def price(spec: ModelSpec, url: str, sent: int, written: int, cached: int = 0) -> float | None:
    """Dollars at the user's price, else at the published one, else None.

    Loading the published prices takes 0.2 s of CPU and 14 MiB, so ask only when the figure is needed.
    """
    if rates := spec.usd_per_million:
        return (sent * rates.input + written * rates.output) / 1e6
    from genai_prices import Usage, calc_price

    usage = Usage(input_tokens=sent, output_tokens=written, cache_read_tokens=cached)
    # A gateway is not in the list, but the model behind it may be.
    for provider in (url, None):
        with suppress(LookupError, ValueError):
            return float(calc_price(usage, spec.name, provider_api_url=provider).total_price)
    return None
