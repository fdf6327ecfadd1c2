"""A small world for batches: an engine that knows one page for each vendor, and a desk with the user's files."""

import asyncio
import csv
import json
import re
import sqlite3
import subprocess
import time
from collections import Counter
from contextlib import closing
from functools import partial

import pytest

from research.batch.job import Job, run_batch
from research.batch.local import run_here
from research.wiring import Toolbox
from tests.support.command import COMMAND

FILLER = "<p>The company sells parts to many firms in the region, and its staff answer calls on all working days.</p>"


def question(number):
    return f"In which city was vendor{number} founded?"


class Vendors:
    """`trouble` is a function of the query that may give a reply of its own."""

    def __init__(self, server):
        self.server, self.cities, self.trouble = server, {}, lambda query: None
        self.source = {"searxng": server.url}
        server.routes["/search"] = self._search
        server.routes["/about/*"] = self._page

    @property
    def asked(self):
        return Counter(request.query["q"] for request in self.server.seen("/search"))

    def fact(self, name):
        return f"{name} was founded in the city of {self.cities.get(name, 'Lisbon')}."

    def _search(self, request):
        names = re.findall(r"vendor\d+", request.query["q"])
        hits = [{"url": f"{self.server.url}/about/{name}", "title": name, "content": self.fact(name)} for name in names]
        return self.trouble(request.query["q"]) or {"results": hits}

    def _page(self, request):
        name = request.path.rpartition("/")[2]
        return f"<html><title>{name}</title><body><main><p>{self.fact(name)}</p>{FILLER}</main></body></html>"


class Desk:
    def __init__(self, folder, db, **settings):
        self.folder, self.db = folder, db
        self.input, self.config, self.out = folder / "in.jsonl", folder / "base.yaml", folder / "out.jsonl"
        self.settings, self.told = {"judge": "lexical"}, []
        self.configure(**settings)

    def configure(self, **settings):
        self.settings |= settings
        self.config.write_text(json.dumps(self.settings, default=str), encoding="utf-8")

    def rows(self, *rows):
        self.input.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")

    def vendors(self, count):
        self.rows(*({"id": f"v{number}", "question": question(number)} for number in range(count)))

    def file(self, name, content):
        self.input = self.folder / name
        self.input.write_bytes(content.encode() if isinstance(content, str) else content)

    async def arun(self, *, engine=None, concurrency=4, max_usd=None, inputs=None, kind=Job, **job):
        engine = engine or partial(run_here, concurrency=concurrency, max_usd=max_usd)
        job = kind(inputs or [self.input], self.out, self.config, **job)
        async with Toolbox(self.db) as tools:
            return await run_batch(tools, job, engine, self.told.append, lambda states: None)

    def run(self, **options):
        return asyncio.run(self.arun(**options))

    def arguments(self, *more):
        return ["batch", *map(str, (self.input, "--config", self.config, "--out", self.out, "--db", self.db, *more))]

    def spawn(self, *more):
        pipe = subprocess.PIPE
        return subprocess.Popen([*COMMAND, *self.arguments(*more)], stdout=pipe, stderr=pipe, encoding="utf-8")

    def answers(self, delimiter=","):
        with self.out.open(encoding="utf-8-sig", newline="") as file:
            if self.out.suffix == ".jsonl":
                return [json.loads(line) for line in file]
            return list(csv.DictReader(file, delimiter=delimiter))

    def column(self, name):
        return [answer[name] for answer in self.answers()]

    def sql(self, statement):
        with closing(sqlite3.connect(self.db)) as db, db:
            return db.execute(statement).fetchall()


@pytest.fixture
def vendors(server):
    return Vendors(server)


@pytest.fixture
def desk(tmp_path, db, vendors):
    return Desk(tmp_path, db, sources=[vendors.source])


def until(condition, seconds=90):
    give_up = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < give_up, "it did not happen in time"
        time.sleep(0.02)
