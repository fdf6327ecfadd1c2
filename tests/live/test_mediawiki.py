"""A real MediaWiki on SQLite, installed in a temporary folder. On Debian 12:

apt-get install --no-install-recommends mediawiki php-cli php-sqlite3
RESEARCH_LIVE_MEDIAWIKI=/usr/share/mediawiki pytest tests/live/test_mediawiki.py
"""

import os
import subprocess
from pathlib import Path

import pytest

from adapters.sources.web.mediawiki import MediawikiSource
from orchestrator.errors import KeyRejected, ServiceError
from orchestrator.ports.source import Reading
from tests.support.calls import LoneCall
from tests.support.web import search, text_of

CODE = os.environ.get("RESEARCH_LIVE_MEDIAWIKI", "")
pytestmark = [
    pytest.mark.live,
    pytest.mark.anyio,
    pytest.mark.skipif(not CODE, reason="set RESEARCH_LIVE_MEDIAWIKI to the folder of MediaWiki's code"),
]

PAGES = {
    "Skerry Point (lighthouse)": "'''Skerry Point''' is a [[lighthouse]].\n== History ==\nIt was first lit in 1874.\n"
    '== Lamps ==\n{| class="wikitable"\n! Lamp !! Range\n|-\n| Argand || 19 miles\n|}',
    "Pruning pears": "Pear trees are pruned in late winter, before the buds swell.",
    "Windräder & Strom?": "Windräder erzeugen in Küstennähe besonders viel Strom.",
    "Error codes": "The code SQLITE_BUSY means that another connection holds the lock.",
}
CHINESE = "$wgLanguageCode = 'zh';"  # only then does MediaWiki divide Chinese text for its index
QUESTIONS = {
    "In which year did the Skerry Point beacon begin operating?": "Skerry Point (lighthouse)",
    "What is the best season for pruning a pear tree?": "Pruning pears",
    "Wo erzeugen Windräder am meisten Energie?": "Windräder & Strom?",
    'What does "SQLITE_BUSY" mean, and how do I avoid it?': "Error codes",
}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wiki")
    settings = folder / "LocalSettings.php"

    def run(script, *arguments, text=""):
        command = ["php", Path(CODE, "maintenance", script), *arguments]
        environment = os.environ | {"MW_CONFIG_FILE": str(settings)}
        done = subprocess.run(command, input=text, encoding="utf-8", env=environment, capture_output=True)
        assert done.returncode == 0, done.stdout + done.stderr

    places = ["--dbtype=sqlite", f"--dbpath={folder}", f"--confpath={folder}", "--scriptpath="]
    run("install.php", *places, "--server=http://127.0.0.1", "--pass=only-for-this-test", "Coast", "Admin")
    settings.write_text(f"{settings.read_text()}\n$wgPingback = false;\n$wgUseInstantCommons = false;\n")
    for title, text in PAGES.items():
        run("edit.php", title, text=text)
    english = settings.read_text()
    settings.write_text(f"{english}\n{CHINESE}\n")
    run("edit.php", "北京", text="北京是中国的首都，人口超过两千万。")
    settings.write_text(english)
    return settings


@pytest.fixture
def wiki(installed, tmp_path, port, start):
    """Call it with further lines for LocalSettings.php. Gives the wiki's address."""

    def serve(more=""):
        settings, url = tmp_path / "LocalSettings.php", f"http://127.0.0.1:{port}"
        settings.write_text(f"{installed.read_text()}\n$wgServer = '{url}';\n{more}\n")
        start(["php", "-S", f"127.0.0.1:{port}", "-t", CODE], env=os.environ | {"MW_CONFIG_FILE": str(settings)})
        return url

    return serve


async def test_questions_find_their_pages_at_addresses_that_open(web, wiki):
    source = web.source(MediawikiSource, {"mediawiki": f"{wiki()}/api.php"})
    for question, title in QUESTIONS.items():
        call = LoneCall(allow_hosts=["127.0.0.1"])
        found = {result.title: result for result in (await search(source, question, call)).results}
        print(f"{len(call.sent)} requests: {question}")
        assert title in found
        assert "<" not in found[title].snippet and found[title].publisher == "Coast"
        assert title in (await web.read(found[title].url, call)).document.title
    assert (await search(source, "Who breeds alpacas?")).results == ()


@pytest.mark.parametrize("more", ["", "wfLoadExtension('TextExtracts');"])
async def test_a_page_is_read_with_its_headings_and_tables(web, wiki, more):
    source = web.source(MediawikiSource, {"mediawiki": f"{wiki(more)}/api.php"})
    opened = await source.read(Reading((await search(source, "Skerry Point")).results[0]), LoneCall())
    assert [passage.where for passage in opened.document.passages if "1874" in passage.text] == ["History"]
    assert "19 miles" in text_of(opened)
    call = LoneCall()
    prose = await source.read(Reading((await search(source, "pear")).results[0]), call)
    assert (text_of(prose), len(call.sent)) == (PAGES["Pruning pears"], 1)


async def test_a_chinese_question_finds_its_page_on_a_chinese_wiki(web, wiki):
    source = web.source(MediawikiSource, {"mediawiki": f"{wiki(CHINESE)}/api.php"})
    assert [result.title for result in (await search(source, "中国的首都是哪里？")).results] == ["北京"]


async def test_a_private_wiki_and_a_wrong_address_are_said_to_be_so(web, wiki):
    url = wiki("$wgGroupPermissions['*']['read'] = false;")
    with pytest.raises(KeyRejected, match="header_env"):
        await search(web.source(MediawikiSource, {"mediawiki": f"{url}/api.php"}))
    with pytest.raises(ServiceError, match=r"api\.php"):
        await search(web.source(MediawikiSource, {"mediawiki": f"{url}/index.php"}))
