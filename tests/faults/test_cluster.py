"""Real worker processes on this machine, started as on Windows and macOS: by spawning."""

import os
import signal
import socket
import sys
from functools import partial

import mishaps
import pytest
from speech.test_encoder import write_whisper

from unwritten import InputError, align, discover
from unwritten.cli import main
from unwritten.formats.read_corpus import read_corpus
from unwritten.jobs.listening import listen
from unwritten.parallel import check_in_reach, cluster, machines, spread
from unwritten.progress import silent
from unwritten.project.cache import Cache
from unwritten.speech.encoder import Encoder
from unwritten.transcription import transcriber

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    local = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        memory_limit=0,
    )
    with local, distributed.Client(local, set_as_default=False) as client:
        yield client


@pytest.mark.parametrize("command", ["discover", "breaks", "transcribe", "measure", "search"])
def test_results_equal_the_local_ones(study, undisturbed, client, command, monkeypatch, capsys):
    monkeypatch.setattr(transcriber, "_MOST_PASSES", mishaps.BRIEF_PASSES)
    study.empty_cache()
    with (
        distributed.get_task_stream(client) as tasks,
        cluster(client.scheduler.address),
        pytest.raises(SystemExit, match="0"),
    ):
        main(study.arguments(command))
    assert study.results() | {"output": capsys.readouterr().out} == undisturbed(command)[0]
    assert len(tasks.data) > 30


def test_a_trained_project_applies_alike_on_workers(study, client, tmp_path):
    other = study.copy(tmp_path / "other")
    for one, scheduler in ((study, None), (other, client.scheduler.address)):
        discover(one.corpus, one.work, model=one.work, features="mfcc", scheduler=scheduler)
    assert study.results() == other.results()


def test_the_encoder_gives_the_same_features_on_workers(study, client, tmp_path):
    encoder = Encoder(str(write_whisper(tmp_path / "model")), "cpu")
    corpus, made = read_corpus(study.corpus).only({"audio/s001.opus", "audio/s002.opus"}), []
    for scheduler, folder in ((None, tmp_path), (client.scheduler.address, tmp_path / "model")):
        with cluster(scheduler):
            listen(corpus, Cache(folder), [encoder], jobs=1, progress=silent)
        made.append({path.name: path.read_bytes() for path in folder.glob("cache/*")})
    assert made[0] == made[1] and len(made[0]) == 4


def test_a_worker_that_is_killed_loses_nothing(study, undisturbed, client):
    study.empty_cache()
    (victim, process), steps = client.run(os.getpid).popitem(), []

    def advance(amount):
        steps.append(amount)
        if len(steps) == 3:
            os.kill(process, getattr(signal, "SIGKILL", signal.SIGTERM))

    address = client.scheduler.address
    align(study.corpus, study.work, features="mfcc", scheduler=address, progress=lambda *_: advance)
    assert study.results() | {"output": ""} == undisturbed("align")[0]
    assert victim not in client.nthreads()
    assert not study.partial_files()


def test_results_keep_their_order_in_batches(client, tmp_path):
    (file := tmp_path / "scheduler.json").write_text(f'{{"address": "{client.scheduler.address}"}}')
    done = []
    with cluster(str(file)):
        assert spread(partial(pow, 1), [], None) == []
        assert spread(abs, range(-1, -1101, -1), None, done.append) == list(range(1, 1101))
    assert sum(done) == 1100


def test_a_worker_that_lacks_a_file_or_has_another_version_says_so(client, tmp_path, monkeypatch):
    with cluster(client.scheduler.address):
        with pytest.raises(InputError, match="mount its folder"):
            spread(check_in_reach, [tmp_path / "unmounted"], None)
        monkeypatch.setattr(machines, "_version", lambda: "0.0.1")
        with pytest.raises(InputError, match="Install the same"):
            spread(abs, [1], None)


def test_no_dask_and_no_scheduler_are_explained(study, monkeypatch):
    from dask import config

    with socket.socket() as unheard, config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        unheard.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unheard.getsockname()[1]}"
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            align(study.corpus, study.work, scheduler=address)
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match="extra `cluster`"):
        align(study.corpus, study.work, scheduler=address)
