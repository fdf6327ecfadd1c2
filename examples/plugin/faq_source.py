"""Searches a table that was made by: create virtual table faq using fts5(title, answer, tokenize=porter)"""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

from research import plugins


class FaqSource(plugins.SourcePlugin):
    traits = plugins.Traits(free=True, confidential=True, sends_queries=False)

    class Options(plugins.SourceOptions):
        target: plugins.LocalPath
        limit: int = 5

    async def search(self, query: plugins.Query, call: plugins.Call) -> plugins.Found:
        # Each word is quoted, so that nothing in a question is taken for FTS5's syntax.
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query.text)) or '""'
        sql = "select rowid, title, answer from faq where faq match ? order by rank limit ?"
        results = (
            plugins.Result(id=str(number), url=f"{self._url}?row={number}", title=title, snippet=answer)
            for number, title, answer in self._rows(sql, words, self.options.limit)
        )
        return plugins.Found(tuple(results))

    async def read(self, reading: plugins.Reading, call: plugins.Call) -> plugins.Page:
        for title, answer in self._rows("select title, answer from faq where rowid = ?", int(reading.result.id)):
            return plugins.Page.of_text(answer, url=reading.result.url, title=title)
        raise plugins.Unreadable("its row was deleted", gone=True)

    @property
    def _url(self) -> str:
        return Path(self.options.target).as_uri()

    def _rows(self, sql: str, *values: object) -> list[tuple]:
        try:
            with closing(sqlite3.connect(f"{self._url}?mode=ro", uri=True)) as db:
                return db.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            raise plugins.ServiceError(str(error)) from error
