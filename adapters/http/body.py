"""Read a reply's body within a size limit. httpx would inflate each chunk whole, and one chunk can become 60 MB."""

import zlib
from collections.abc import Callable

import httpx

from adapters.http.reply import NoReply, TooLarge

Hear = Callable[[bytes], None]
"""Is told each piece of a body as it comes."""

_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


async def read_body(response: httpx.Response, max_bytes: int, *, cut: bool, hear: Hear | None = None) -> bytes:
    """The body, inflated. Past `max_bytes` it is cut short if `cut`, and otherwise raises `TooLarge`."""
    declared = response.headers.get("content-length", "")
    if not cut and declared.isdecimal() and int(declared) > max_bytes and response.status_code != 304:
        raise TooLarge(max_bytes)
    encoding = response.headers.get("content-encoding", "").strip().lower()
    if encoding in ("br", "zstd", "compress") or "," in encoding:
        raise NoReply("the reply is compressed in a way that was not asked for", may_pass=False)
    inflater = zlib.decompressobj(_GZIP_OR_ZLIB) if encoding in ("gzip", "x-gzip", "deflate") else None
    body, received = bytearray(), 0
    async for chunk in response.aiter_raw():
        received, had = received + len(chunk), len(body)
        if inflater is None:
            body += chunk
        while inflater and chunk and len(body) <= max_bytes:
            if inflater.eof:
                if not chunk.startswith(b"\x1f"):  # padding, not a further gzip member
                    break
                inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
            try:
                body += inflater.decompress(chunk, max_bytes + 1 - len(body))
            except zlib.error:
                raise NoReply("the reply's compression is damaged", may_pass=False) from None
            chunk = inflater.unused_data
        if max(len(body), received) > max_bytes:
            if not cut:
                raise TooLarge(max_bytes)
            return bytes(body[:max_bytes])
        if hear:
            hear(bytes(body[had:]))
    if inflater and received and not inflater.eof:
        raise NoReply("the reply was cut off", may_pass=True, reached=True)
    return bytes(body)
