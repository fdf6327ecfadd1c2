"""Index and search a folder or a site, each time as a new process would."""

from orchestrator.model.values import Query
from research.config.question_file import load_settings
from research.wiring import Toolbox


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def _settings(target, options):
    given = {key: options.pop(key) for key in ("embedder", "private") if key in options}
    sources = [{"docs": str(target), **options}]
    return load_settings(given={"question": "?", "judge": "lexical", "sources": sources, **given})


async def index(target, progress=lambda *step, **unit: None, **options):
    settings = _settings(target, options)
    async with Toolbox(None, progress) as tools:
        return await tools.source(settings.sources[0]).refresh(tools.lone_call(settings), now=True)


async def search(target, text, **options):
    settings = _settings(target, options)
    async with Toolbox(None) as tools:
        (source,) = (await tools.ports(settings)).sources
        return await source.search(Query(text=text, origin="question"), tools.lone_call(settings))


async def ids(target, text, **options):
    return sorted(result.id for result in (await search(target, text, **options)).results)
