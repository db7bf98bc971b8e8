"""Files of a public GitHub repository, fetched so that a broken download can go on.

GitHub makes an archive as it sends it, and cannot resume one. So a first attempt reads the archive,
which is one request, and keeps each file as it passes. What is still missing then, or on a later
attempt, comes file by file.
"""

import hashlib
import re
import tarfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec
import requests
import urllib3
from requests.adapters import HTTPAdapter

from unwritten.errors import InputError
from unwritten.formats.writing.output import write_atomically
from unwritten.progress import Advance

_TIMEOUT_SECONDS = 60
# A plain name can lead to no other folder, on any system.
_PLAIN_NAME = re.compile(r"\w[\w.+-]*")


@dataclass(frozen=True, slots=True)
class Hosts:
    """Where GitHub answers."""

    api: str = "https://api.github.com"
    archives: str = "https://codeload.github.com"
    files: str = "https://raw.githubusercontent.com"


GITHUB = Hosts()


@dataclass(frozen=True, slots=True)
class Item:
    """A file or folder in a listing."""

    path: str
    mode: str
    sha: str
    size: int = 0

    def is_content(self, data: bytes) -> bool:
        header = f"blob {len(data)}\0".encode()
        return hashlib.sha1(header + data, usedforsecurity=False).hexdigest() == self.sha


@dataclass(frozen=True, slots=True)
class _Listing:
    tree: list[Item]
    truncated: bool = False


class Repository:
    """The default branch of `owner/name`. Use it as a context manager."""

    def __init__(self, name: str, hosts: Hosts = GITHUB) -> None:
        self._name, self._hosts = name, hosts
        self._listings: dict[str, list[Item]] = {}
        self._session = requests.Session()
        retry = urllib3.Retry(5, connect=1, backoff_factor=1, status_forcelist=(429, 500, 502, 503))
        for host in (hosts.api, hosts.archives, hosts.files):
            self._session.mount(host, HTTPAdapter(max_retries=retry))

    def __enter__(self) -> "Repository":
        return self

    def __exit__(self, *exception: object) -> None:
        self._session.close()

    def _failure(self, cause: str) -> InputError:
        return InputError(
            f"{cause}. What has arrived is kept: run the same command again to go on. Or fetch "
            f"https://github.com/{self._name} by hand."
        )

    @contextmanager
    def _get(self, url: str) -> Iterator[requests.Response]:
        try:
            with self._session.get(url, stream=True, timeout=_TIMEOUT_SECONDS) as response:
                response.raise_for_status()
                yield response
        except requests.HTTPError as error:
            raise self._failure(
                f"{url}: answered {response.status_code} {response.reason}"
            ) from error
        except requests.exceptions.RetryError as error:
            raise self._failure(f"{url}: is busy, or limits how much one address takes") from error
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            raise self._failure(f"{url}: the connection failed or broke off") from error
        except (tarfile.TarError, msgspec.DecodeError) as error:
            raise self._failure(f"{url}: the answer is damaged or cut short ({error})") from error

    def _list(self, tree: str) -> list[Item]:
        if tree not in self._listings:
            with self._get(f"{self._hosts.api}/repos/{self._name}/git/trees/{tree}") as response:
                listing = msgspec.json.decode(response.content, type=_Listing)
            if listing.truncated:
                raise self._failure(f"GitHub lists only a part of {self._name}")
            self._listings[tree] = listing.tree
        return self._listings[tree]

    def files(self, folder: str) -> dict[str, Item]:
        """The ordinary files right in `folder`, by their path in the repository. No links."""
        # One level at a time, since GitHub truncates a large recursive listing.
        items = self._list("HEAD")
        for part in folder.split("/"):
            if not (inner := next((item for item in items if item.path == part), None)):
                raise self._failure(f"{self._name} no longer has the folder {folder}")
            items = self._list(inner.sha)
        return {
            f"{folder}/{item.path}": item
            for item in items
            if item.mode.startswith("100") and _PLAIN_NAME.fullmatch(item.path)
        }

    def fetch(self, files: Mapping[str, Item], folder: Path, advance: Advance) -> None:
        """Writes those of `files` that `folder` lacks, each whole and checked. Reports bytes."""
        missing = {path: item for path, item in files.items() if not (folder / path).exists()}
        advance(sum(item.size for path, item in files.items() if path not in missing))

        def keep(path: str, data: bytes) -> bool:
            if intact := missing[path].is_content(data):
                write_atomically(folder / path, data)
                advance(missing.pop(path).size)
            return intact

        if len(missing) == len(files):
            with (
                self._get(f"{self._hosts.archives}/{self._name}/tar.gz/HEAD") as response,
                tarfile.open(fileobj=response.raw, mode="r|gz") as archive,
            ):
                # Nothing is unpacked under the archive's say: only listed files, of listed size.
                while missing and (member := archive.next()):
                    item = missing.get(path := member.name.partition("/")[2])
                    if item and member.isfile() and member.size == item.size:
                        content = archive.extractfile(member)
                        keep(path, content.read() if content else b"")
        for path in list(missing):
            url = f"{self._hosts.files}/{self._name}/HEAD/{path}"
            with self._get(url) as response:
                if not keep(path, response.content):
                    raise self._failure(f"{url}: does not match its checksum")
