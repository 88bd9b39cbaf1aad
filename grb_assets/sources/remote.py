"""Remote files, from their hosts or from a mirror. Every good version is kept by its hash."""

import json
import math
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from grb_assets.errors import ArchiveError, InputError, NoAnswerError, UnreachableError
from grb_assets.files import digest, read_intact, sha256, write_atomically
from grb_assets.sources.readers import load
from grb_assets.sources.readers.options import MAX_BYTES

if TYPE_CHECKING:
    import requests

CONNECT_TIMEOUT_S = 4.0
READ_TIMEOUT_S = 30.0
TIME_LIMIT_S = 120.0
BACKOFF_S = 0.5
CONNECTIONS = 4
"""At most this many requests are open at once, across all processes that share a lake."""


@dataclass(frozen=True)
class Reply:
    """A complete HTTP response."""

    status_code: int
    reason: str
    headers: Any
    content: bytes

    @property
    def text(self) -> str:
        """The body, for swifttools."""
        return self.content.decode(errors="replace")


@dataclass(frozen=True)
class Remote:
    """The download cache in `folder`, filled from `mirror` (a folder or URL laid out as host/path) or the hosts."""

    folder: Path
    mirror: str | None = None
    patience_s: float | None = None
    """For a caller that will ask again soon: no request is retried, and none waits longer than this."""

    def get(self, location: str, check: Callable[[bytes], object]) -> bytes | None:
        """The file at `host/path`, or None if there is none. New content is kept only if `check` accepts it."""
        validators: dict[str, str] = {}
        if self.mirror and "://" not in self.mirror:
            if not Path(self.mirror).is_dir():
                raise UnreachableError(f"--mirror {self.mirror} is not a folder")
            path = Path(self.mirror, location.partition("?")[0])
            data = load(path) if path.exists() else None
        else:
            data, validators = self._download(location)
        if data is not None:
            self.accept(location, data, check, validators)
        return data

    def accept(
        self, location: str, data: bytes, check: Callable[[bytes], object], validators: dict[str, str] | None = None
    ) -> None:
        """Make `data` the last good version of `location`."""
        entry, known = {"sha256": sha256(data), "validators": validators or {}}, self._entry(location)
        if entry["sha256"] != known.get("sha256"):
            try:
                check(data)
            except (InputError, ValueError, KeyError) as error:
                raise ArchiveError(f"{location.partition('?')[0]} is not the expected file: {error}") from error
        self.keep(data)
        if entry != known:
            write_atomically(self._index(location), json.dumps(entry).encode())

    def keep(self, data: bytes) -> str:
        """Store `data`, and give its hash."""
        content_hash = sha256(data)
        if self.kept(content_hash) is None:
            write_atomically(self.folder / content_hash, data)
        return content_hash

    def kept(self, content_hash: str) -> bytes | None:
        """What `keep` stored, or None if that file is gone or damaged."""
        return read_intact(self.folder / content_hash, content_hash)

    def is_intact(self, content_hash: str) -> bool:
        """Whether `kept` would give the file."""
        try:
            found = (self.folder / content_hash).stat()
        except FileNotFoundError:
            return False
        return _was_intact(self, content_hash, found.st_size, found.st_mtime_ns)

    def last_good(self, location: str) -> bytes | None:
        """The last accepted version of `location`, without asking anyone."""
        entry = self._entry(location)
        return self.kept(entry["sha256"]) if entry else None

    def last_good_hash(self, location: str) -> str | None:
        """The hash of the last accepted version of `location`."""
        return self._entry(location).get("sha256")

    def send(self, method: str, url: str, **request: Any) -> Reply:
        """One request, with retries, time limits and a size limit."""
        import requests
        from urllib3.exceptions import ProtocolError, ReadTimeoutError

        slot = self.folder / "locks" / f"{zlib.crc32(url.encode()) % CONNECTIONS}.lock"
        shown, patience_s = url.partition("?")[0], self.patience_s
        timeout = (min(CONNECT_TIMEOUT_S, patience_s or math.inf), patience_s or READ_TIMEOUT_S)
        session = _session(retries=patience_s is None)
        for attempt in range(1 if patience_s else 3):
            response = None
            time.sleep(BACKOFF_S * attempt)
            try:
                with (
                    FileLock(slot, timeout=patience_s or -1),
                    session.request(method, url, timeout=timeout, stream=True, **request) as response,
                ):
                    body = _body(response, patience_s or TIME_LIMIT_S)
                    return Reply(response.status_code, response.reason, response.headers, body)
            except Timeout as error:
                raise ArchiveError(f"{shown} was not asked, since other requests are waiting for answers") from error
            except requests.RequestException as error:
                if response is not None:
                    continue
                # A server that is reached, and then says nothing, may do so for this file alone.
                cause = error.args[0] if error.args else None
                if isinstance(getattr(cause, "reason", cause), ReadTimeoutError | ProtocolError):
                    raise NoAnswerError(f"{shown} did not answer") from error
                raise UnreachableError(
                    f"cannot reach {shown} ({type(error).__name__}). "
                    "Without internet, pass --mirror DIR or URL, or set GRB_MIRROR"
                ) from error
        raise ArchiveError(f"{shown} was cut off")

    def _download(self, location: str) -> tuple[bytes | None, dict[str, str]]:
        url = f"{self.mirror.rstrip('/')}/{location}" if self.mirror else f"https://{location}"
        previous = self.last_good(location)
        asked = self._entry(location)["validators"] if previous is not None else {}
        reply = self.send("GET", url, headers=asked)
        if reply.status_code == 304 and asked:
            return previous, asked
        if reply.status_code in (404, 410):
            return None, {}
        if reply.status_code != 200:
            raise ArchiveError(f"{url.partition('?')[0]} answered {reply.status_code} {reply.reason}")
        is_framed = "Content-Length" in reply.headers or "Transfer-Encoding" in reply.headers
        is_shorter = previous is not None and previous != reply.content and previous.startswith(reply.content)
        if not is_framed and (is_shorter or not reply.content.endswith(b"\n")):
            raise ArchiveError(f"{url.partition('?')[0]} was cut off")
        return reply.content, _validators(reply.headers)

    def _index(self, location: str) -> Path:
        return self.folder / "index" / f"{digest(location)}.json"

    def _entry(self, location: str) -> dict[str, Any]:
        try:
            return json.loads(self._index(location).read_bytes())
        except (FileNotFoundError, ValueError):
            return {}


@lru_cache(maxsize=16)
def _was_intact(remote: Remote, content_hash: str, size: int, modified_ns: int) -> bool:
    """One large table can hold many bursts, so it is hashed once for each size and time."""
    return remote.kept(content_hash) is not None


@cache
def _session(*, retries: bool) -> "requests.Session":
    import requests
    from urllib3 import Retry

    retry = Retry(
        total=4, connect=1, read=1, backoff_factor=BACKOFF_S, status_forcelist=(429, 500, 502, 503, 504),
        allowed_methods=None, raise_on_status=False, retry_after_max=int(TIME_LIMIT_S),
    )  # fmt: skip
    session = requests.Session()
    session.headers["User-Agent"] = "grb-assets"
    for scheme in ("http://", "https://"):
        session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retry if retries else 0))
    return session


def _body(response: "requests.Response", limit_s: float) -> bytes:
    deadline, body = time.monotonic() + limit_s, bytearray()
    for chunk in response.iter_content(4096):
        body += chunk
        if len(body) > MAX_BYTES or time.monotonic() > deadline:
            raise ArchiveError(f"{response.url} is past the limit of {MAX_BYTES / 1e6:.0f} MB or {limit_s:.0f} s")
    return bytes(body)


def _validators(headers: Any) -> dict[str, str]:
    """Headers for a conditional request."""
    if "ETag" in headers:
        return {"If-None-Match": headers["ETag"]}
    try:
        age = parsedate_to_datetime(headers["Date"]) - parsedate_to_datetime(headers["Last-Modified"])
    except (KeyError, ValueError):
        return {}
    # Dates have whole seconds: a file that changed again within its second would look unchanged for ever.
    return {"If-Modified-Since": headers["Last-Modified"]} if age.total_seconds() > 1 else {}
