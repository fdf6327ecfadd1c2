from tests.support.audited import _recorded, cli, recorded  # noqa: F401
