"""Against a stand-in for GitHub on this machine."""

import hashlib
import io
import json
import random
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from builders import write_wav

from unwritten import InputError, download
from unwritten.corpus import Span
from unwritten.formats.github import Hosts
from unwritten.formats.reference import read_reference
from unwritten.jobs.corpus_setup import open_corpus


def griko():
    files = {"README.md": b"hello", "dev/wav/1.wav": b"a repeat"}
    for n in range(1, 7):
        files[f"all/wavs/{n}.wav"] = random.Random(n).randbytes(30_000)
        files[f"all/transcriptions/{n}.words"] = "e jinèka\n".encode()
        files[f"all/translations/{n}.words"] = b"la donna\n"
        files[f"all/wav2gr/{n}.words"] = "SIL 0 24\ne 24 45\njinèka 45 106\n".encode()
    return files


class GitHub(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.hosts = Hosts(*(f"http://127.0.0.1:{self.server_port}/{part}" for part in "atr"))
        self.files, self.requests = griko(), []
        self.archive_share, self.altered, self.refusals = 1.0, {}, []

    def listing(self, folder):
        prefix = "" if folder == "HEAD" else bytes.fromhex(folder).decode()
        items = {}
        for path, data in self.files.items():
            if path.startswith(prefix):
                name, inner, _ = path.removeprefix(prefix).partition("/")
                sha = hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()
                as_folder = {"mode": "040000", "sha": f"{prefix}{name}/".encode().hex()}
                items[name] = (
                    as_folder if inner else {"mode": "100644", "sha": sha, "size": len(data)}
                )
        return json.dumps({"tree": [{"path": name, **item} for name, item in items.items()]})

    def archive(self):
        file = io.BytesIO()
        with tarfile.open(fileobj=file, mode="w:gz") as archive:
            for path, data in (self.altered | self.files | self.altered).items():
                member = tarfile.TarInfo(f"repository-HEAD/{path}")
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
        return file.getvalue()[: round(file.tell() * self.archive_share)]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        github = self.server
        github.requests.append(self.path)
        if self.path.startswith("/a/"):
            body = github.listing(self.path.rpartition("/")[2]).encode()
        elif self.path.startswith("/t/"):
            body = github.archive()
        else:
            body = (github.files | github.altered)[self.path.partition("/HEAD/")[2]]
        self.send_response(github.refusals.pop() if github.refusals else 200)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        """Keeps the test's output clean."""


@pytest.fixture
def github(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with GitHub() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_griko_comes_as_a_table_and_a_reference(github, tmp_path):
    totals, amounts = [], []

    def progress(description, total):
        totals.append(total)
        return amounts.append

    done = download("griko", tmp_path, hosts=github.hosts, progress=progress)
    assert done.recordings == 6
    assert done.table.read_text("utf-8").splitlines()[:2] == [
        "id\taudio\tspeaker\ttranscription\ttranslation_it",
        "1\tall/wavs/1.wav\t\te jinèka\tla donna",
    ]
    assert read_reference(done.words)["3"] == [Span(0.24, 0.45, "e"), Span(0.45, 1.06, "jinèka")]
    assert "Zanon Boito" in (tmp_path / "CREDIT.txt").read_text("utf-8")
    assert not (tmp_path / "dev").exists()
    assert [sum(amounts)] == totals
    assert not [path for path in github.requests if path.startswith("/r/")]


def test_mboshi_reads_as_a_corpus_with_speakers(github, tmp_path, tmp_path_factory):
    wav = write_wav(tmp_path_factory.mktemp("audio") / "x.wav", 0.5).read_bytes()
    github.files = {
        f"full_corpus_newsplit/{name}.{suffix}": data
        for name in ("train/abiayi_1", "all/abiayi_1", "dev/martial_2")
        for suffix, data in {"wav": wav, "mb.cleaned": b"wa", "fr": b"Il est\tvenu.\r\n"}.items()
    }
    done = download("mboshi", tmp_path / "mboshi", hosts=github.hosts)
    (tmp_path / "work").mkdir()
    utterances = open_corpus(done.table, tmp_path / "work").utterances
    assert [(u.id, u.speaker, u.transcription, dict(u.translations)) for u in utterances] == [
        ("abiayi_1", "abiayi", "wa", {"fr": "Il est venu."}),
        ("martial_2", "martial", "wa", {"fr": "Il est venu."}),
    ]


def test_a_broken_download_goes_on_with_what_is_missing(github, tmp_path):
    github.archive_share = 0.6
    with pytest.raises(InputError, match="run the same command again"):
        download("griko", tmp_path, hosts=github.hosts)
    wanted = {path: data for path, data in github.files.items() if path.startswith("all/")}
    missing = {path for path in wanted if not (tmp_path / path).exists()}
    assert 0 < len(missing) < len(wanted)
    github.requests.clear()
    download("griko", tmp_path, hosts=github.hosts)
    fetched = [path for path in github.requests if not path.startswith("/a/")]
    assert sorted(path.partition("/HEAD/")[2] for path in fetched) == sorted(missing)
    assert {path: (tmp_path / path).read_bytes() for path in wanted} == wanted


def test_a_rerun_keeps_the_users_edits(github, tmp_path):
    edited = [download("griko", tmp_path, hosts=github.hosts).table]
    edited.append(tmp_path / "all/translations/1.words")
    for path in edited:
        path.write_text("mine")
    download("griko", tmp_path, hosts=github.hosts)
    assert [path.read_text() for path in edited] == ["mine", "mine"]


def test_only_listed_files_with_plain_names_are_written(github, tmp_path):
    github.altered = {"../stray.wav": b"x", "all/wavs/unlisted.wav": b"x"}
    github.files["all/wavs/..\\stray.wav"] = b"x"
    download("griko", tmp_path / "griko", hosts=github.hosts)
    assert sorted(path.stem for path in tmp_path.rglob("*.wav")) == list("123456")


def test_a_damaged_file_is_not_kept(github, tmp_path):
    github.altered = {"all/wavs/2.wav": bytes(30_000)}
    with pytest.raises(InputError, match=r"2\.wav: does not match its checksum"):
        download("griko", tmp_path, hosts=github.hosts)
    assert not (tmp_path / "all/wavs/2.wav").exists()


def test_a_busy_server_is_asked_again_and_a_refusal_is_explained(github, tmp_path):
    github.refusals = [404, 429]
    with pytest.raises(InputError, match=r"answered 404.*griko-italian-parallel-corpus by hand"):
        download("griko", tmp_path, hosts=github.hosts)
    assert len(github.requests) == 2


def test_wrong_names_and_occupied_folders_are_refused(github, tmp_path):
    with pytest.raises(InputError, match="Choose mboshi or griko"):
        download("ainu", tmp_path, hosts=github.hosts)
    (tmp_path / "utterances.tsv").write_text("mine")
    with pytest.raises(InputError, match="another corpus"):
        download("griko", tmp_path, hosts=github.hosts)
    assert not github.requests
