"""CPU time of the HTTP layer when many runs press one host: python benchmarks/http_load.py

Each question is ten requests of 20 kB, each answered after 20 ms by a server in another process.
"""

import asyncio
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable
from typing import cast

import httpx

from adapters.http.client import Http, Service
from orchestrator.model.settings import Settings
from orchestrator.ports.call import Call

QUESTIONS = 128
SERVER = """
import asyncio

async def answer(reader, writer):
    try:
        while await reader.readuntil(b"\\r\\n\\r\\n"):
            await asyncio.sleep(0.02)
            writer.write(b"HTTP/1.1 200 OK\\r\\nContent-Length: 20000\\r\\n\\r\\n" + bytes(20000))
    except (EOFError, ConnectionError):
        writer.close()

async def main():
    server = await asyncio.start_server(answer, "127.0.0.1", 0, backlog=1024)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()

asyncio.run(main())
"""


class Unrecorded:
    settings = Settings.model_validate({"question": "?", "sources": [{"docs": "."}]})

    async def sending(self, *_: str) -> None:
        """The journal is not what is measured."""


async def cost(request: Callable[[], Awaitable[object]], runs: int) -> float:
    """Milliseconds of CPU for a question: a search, six pages at once, and three calls in turn."""

    async def run() -> None:
        for _ in range(QUESTIONS // runs):
            await request()
            await asyncio.gather(*(request() for _ in range(6)))
            for _ in range(3):
                await request()

    await request()
    began = time.process_time()
    await asyncio.gather(*(run() for _ in range(runs)))
    return (time.process_time() - began) * 1000 / QUESTIONS


async def compare(url: str, runs: int) -> None:
    http, call, service = Http(), cast(Call, Unrecorded()), Service("searxng")
    ours = await cost(lambda: http.send(call, service, "GET", url), runs)
    await http.aclose()
    async with httpx.AsyncClient(timeout=None, trust_env=False) as client:
        plain = await cost(lambda: client.get(url), runs)
    print(f"{runs:3} runs at once: {ours:5.1f} ms a question; one httpx.AsyncClient: {plain:5.1f} ms")


def main() -> None:
    with subprocess.Popen([sys.executable, "-c", SERVER], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = f"http://127.0.0.1:{server.stdout.readline().strip()}/"
            for runs in (8, 64):
                asyncio.run(compare(url, runs))
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
