"""Who is let in, what is served, and what is refused."""

import io
import socket
import wave
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import httpx
import numpy as np
import pytest
from builders import build_project, write_wav

from unwritten import InputError, review
from unwritten.corpus import Example
from unwritten.project import Project
from unwritten.review_page.ranking import Candidate, ranked

FIRST = {"utterance": "m1", "start": 0.2, "end": 0.6}


@pytest.fixture
def client(work, serve):
    with httpx.Client(base_url=serve(work), trust_env=False, timeout=60) as client:
        yield client


def save(client, *steps, **headers):
    return client.post("api/corrections", json={"steps": steps}, headers=headers)


def test_only_the_links_own_page_is_let_in(client, work):
    url, accept = client.base_url, {"do": "status", "entry": "w1", "status": "accepted"}
    assert url.host == "127.0.0.1"
    assert "default-src 'none'" in client.get("").headers["content-security-policy"]
    refused = [
        *(client.get(url.copy_with(path=path)) for path in ("/", "/api/entries", "/é/main.js")),
        client.get("api/entries", headers={"Host": f"other.test:{url.port}"}),
        save(client, accept, Origin="http://other.test"),
        save(client, accept, Origin=f"http://127.0.0.1:{url.port + 1}"),
        save(client, accept, Origin="null"),
    ]
    assert {response.status_code for response in refused} == {403}
    with Project(work) as project:
        assert project.log.corrections() == []
    assert save(client, accept, Origin=f"http://127.0.0.1:{url.port}").is_success


def test_nothing_but_the_projects_media_is_served(client, corpus):
    other = write_wav(corpus.parent / "other.wav")
    for name in (str(other), "../other.wav", "market/day.wav", "' OR 1=1 --"):
        assert client.get("api/audio", params=FIRST | {"utterance": name}).status_code == 400
    assert client.get("%2e%2e/server.py").status_code == 404
    other.replace(corpus / "market" / "day.wav")
    assert "has changed" in client.get("api/audio", params=FIRST).json()["message"]


def test_an_exclusion_takes_effect_while_the_page_is_open(client, corpus, work):
    assert client.get("api/audio", params=FIRST).is_success
    with (work / "corpus.toml").open("a") as file:
        file.write('\n[recordings."market/day.wav"]\nexclude = [[1.5, 1.8]]\n')
    assert client.get("api/audio", params=FIRST).status_code == 400
    build_project(corpus, work)
    assert client.get("api/state").is_success
    sound = client.get("api/audio", params=FIRST | {"start": 1, "end": 2}).content
    with wave.open(io.BytesIO(sound)) as file:
        samples = np.frombuffer(file.readframes(16_000), "<i2")
    assert samples[:8000].any() and not samples[8000:12_800].any() and samples[12_800:].any()
    marked = save(client, {"do": "mark", "tier": "words", "at": FIRST | {"end": 1.6}})
    assert "is excluded" in marked.json()["message"]


@pytest.mark.parametrize(
    "step",
    [
        {"do": "unknown"},
        {"do": "boundary", "tier": "none", "utterance": "m1", "time": 0.5},
        {"do": "boundary", "tier": "words", "utterance": "m1"},
        {"do": "status", "entry": "w99", "status": "accepted"},
        {"do": "merge", "entry": "w1", "into": "w1"},
        {"do": "type", "utterance": "m1", "language": "../fr", "text": "a", "seen": ""},
    ],
)
def test_a_bad_step_saves_none_of_its_request(client, step):
    response = save(client, {"do": "confirm", "entry": "w1", "at": FIRST}, step)
    assert (response.status_code, client.get("api/history").json()) == (400, [])


def test_saves_wait_for_another_command_and_playing_does_not(client, work):
    steps = [{"do": "boundary", "tier": "words", "utterance": "m1", "time": t} for t in (0.4, 0.8)]
    with ThreadPoolExecutor() as pool:
        with Project(work) as project, project.transaction():
            project.save_lexicon(project.lexicon()[:1])
            saves = [pool.submit(save, client, step) for step in steps]
            assert client.get("api/audio", params=FIRST).is_success
            assert client.get("api/utterance", params={"id": "m1"}).is_success
        assert all(one.result().is_success for one in saves)
    assert len(client.get("api/utterance", params={"id": "m1"}).json()["tiers"][0]["spans"]) == 5


def test_a_port_in_use_is_named(work):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="--port"):
        review(work, port=taken.getsockname()[1])


def test_the_queue_prefers_doubt_and_variety():
    def word(utterance, entry, confidence=0.5, inner_edges=2):
        return Candidate(Example(utterance, 0, 0.3), entry, confidence, inner_edges)

    words = [
        word("less doubtful", "w1", confidence=0.3),
        word("doubtful", "w1", confidence=0.2),
        word("sure", "w2", confidence=0.9),
        word("between pauses", "w3", inner_edges=0),
        word("another kind", "w4"),
    ]
    order = [one.at.utterance for one in ranked(words, {}, {})]
    assert order == ["doubtful", "another kind", "less doubtful", "sure", "between pauses"]
    assert [one.entry for one in islice(ranked(words, {"w1": 3}, {}), 2)] == ["w4", "w1"]
    later = [one.at.utterance for one in ranked(words, {}, {"elsewhere": 300})]
    assert (sorted(later), later[-1]) == (sorted(order), "between pauses")
    assert later != order
