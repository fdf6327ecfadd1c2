"""The outside world: sources, judges, writers, formats, page reading and HTTP.

Only this package imports libraries that report to their makers, and each reads its switch once, as it loads. So the
switches are set here, where every process and front door passes first.
"""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # covers hf_xet too
