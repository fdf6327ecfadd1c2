"""Plug-ins as a stranger writes them: `research.plugins` is all that they import of ours."""

from pydantic import field_validator

from research import plugins

FACT = "The ferry to Skerry leaves at 7:40 from the north quay."
OTHER = "The ferry company was founded by two sisters, who leave the north quay to their nephew."


class Timetable(plugins.SourcePlugin):
    traits = plugins.Traits(free=True, sends_queries=False)

    async def search(self, query, call):
        rows = enumerate((OTHER, FACT))
        return plugins.Found(tuple(plugins.Result(id=str(n), url=f"timetable:{n}", snippet=text) for n, text in rows))

    async def read(self, reading, call):
        return plugins.Page.of_text(reading.result.snippet, url=reading.result.url, title="Ferries")


class Clockwatcher(plugins.JudgePlugin):
    """Wants a time of day. It counts tokens and makes no request, as a model in the same process does."""

    remote = False

    async def rank(self, brief, listed, call):
        call.spend(plugins.Usage(tokens=5))
        return plugins.Ranking(order=tuple(item.result.key for item in listed if ":" in item.result.snippet))

    async def assess(self, brief, candidates, call):
        return plugins.Verdict(sufficiency=0.875, vetted=[piece.id for piece in brief.evidence])


class Herald(plugins.WriterPlugin):
    remote = False

    async def write(self, brief, assignment, call):
        call.spend(plugins.Usage(tokens=7))
        best = brief.evidence[0]
        true = plugins.DraftClaim(text=f"Hear: {best.text}", quotes=[plugins.Quote(evidence=best.id, text=best.text)])
        false = plugins.DraftClaim(text="It is free.", quotes=[plugins.Quote(evidence=best.id, text="no fare is due")])
        return plugins.Draft(claims=[true, false])


def backwards(file):
    lines = file.data.decode().splitlines()
    return plugins.Parsed([plugins.Block(line[::-1], place=f"line {n}") for n, line in enumerate(lines, 1)])


def raising(*_, **__):
    raise KeyError("oops")


async def raising_later(*_):
    raising()


async def rubbish(*_):
    return ["rubbish"]


def bad_format(file):
    return plugins.Parsed(["rubbish"])


class SetupRaises(Timetable):
    __init__ = raising


class OptionsRaise(Timetable):
    class Options(plugins.SourceOptions):
        line: int = 1
        _checked = field_validator("line")(lambda value: raising())


class TraitsAreRubbish(Timetable):
    traits = {"free": True}


class SearchRaises(Timetable):
    search = raising_later


class SearchGivesRubbish(Timetable):
    search = rubbish


class ResultsAreRubbish(Timetable):
    async def search(self, query, call):
        return plugins.Found(({"url": "timetable:1"},))


class ReadRaises(Timetable):
    read = raising_later


class ReadGivesRubbish(Timetable):
    read = rubbish


class OpenGivesRubbish(Clockwatcher):
    open = rubbish


class RankGivesRubbish(Clockwatcher):
    rank = rubbish


class TakeGivesRubbish(Clockwatcher):
    take = rubbish


class AssessGivesNoNumber(Clockwatcher):
    async def assess(self, brief, candidates, call):
        return plugins.Verdict(sufficiency=float("nan"))


class WriteRaises(Herald):
    write = raising_later


class WriteGivesRubbish(Herald):
    write = rubbish
