"""Which addresses belong to a crawl, and what the index calls them."""

import mimetypes
import re
from functools import cache
from urllib.parse import unquote, urljoin, urlsplit

from w3lib.url import safe_url_string

from adapters.formats import endings
from adapters.http.addresses import same_origin
from orchestrator.text.urls import canonical

TOP = "./"
"""The address of the prefix itself."""
MAX_URL = 2048
_PAGES = ("", "html", "htm", "xhtml", "md", "markdown", "mdx", "php", "pl")
_DOWNLOADS = r"\.(?:zip|gz|tgz|tar|bz2|xz|zst|7z|rar|jar|whl|deb|rpm|apk|msi|exe|dmg|iso|woff2?|ttf|webp|css|m?js|map)$"


class Site:
    """`/manual`, `/manual/` and `/manual/index.html` each name all that is under `/manual/`."""

    def __init__(self, url: str) -> None:
        self.start = canonical(safe_url_string(url))
        parts = urlsplit(self.start)
        self.origin = f"{parts.scheme}://{parts.netloc}"
        self.secure_origin = self.origin if parts.port else f"https://{parts.netloc}"
        """Most sites that are typed with http have moved there, and are the same site."""
        folder, _, name = parts.path.rpartition("/")
        is_folder = name and not re.search(r"\.[A-Za-z]{2,5}$", name)
        self.url = f"{self.origin}{parts.path if is_folder else folder}/"
        self._top = self.start if is_folder else self.url
        self.is_one_file = not is_folder and not may_be_page(name)

    def address_of(self, link: str, base: str = "") -> str | None:
        """Relative to the prefix. None for a link that leads out of it."""
        try:
            url = canonical(safe_url_string(urljoin(base or self.url, link.strip())))
        except ValueError:
            return None
        if same_origin(url, self.secure_origin):
            url = self.origin + url.removeprefix(self.secure_origin)
        if url in (self._top, self.url, self.url[:-1]):
            return TOP
        address = url.removeprefix(self.url)
        # A server may take an escaped ".." for the folder above.
        climbs = ".." in re.split(r"[/\\]", unquote(address.partition("?")[0]))
        return None if address == url or climbs or len(url) > MAX_URL else address

    def owns(self, url: str) -> bool:
        return same_origin(url, self.origin) or same_origin(url, self.secure_origin)

    def url_of(self, address: str) -> str:
        return self._top if address == TOP else self.url + address


def name_of(address: str) -> str:
    return unquote(address.partition("?")[0].rpartition("/")[2])


def may_be_page(address: str) -> bool:
    return endings.of_name(name_of(address)) in _PAGES


def other_kind(address: str, content_type: str = "") -> str:
    """What it is, if it is a picture, a download or the like, and so no document of the site."""
    name = name_of(address).lower()
    media = (content_type or _types().guess_type(f"/{name}")[0] or "").partition("/")[0]
    if media in ("image", "audio", "video", "font") or (not content_type and re.search(_DOWNLOADS, name)):
        return name[name.rindex(".") :] if "." in name else media
    return ""


@cache
def _types() -> mimetypes.MimeTypes:
    """Python's own table, which is the same on every machine."""
    return mimetypes.MimeTypes()
