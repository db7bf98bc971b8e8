import json

import huggingface_hub as hub
import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from sounds import sentence

from unwritten import InputError
from unwritten.corpus import Span
from unwritten.speech.audio import RATE
from unwritten.speech.encoder import Encoder, torch_device
from unwritten.speech.features import Cepstra, extract, frame_numbers

WIDTH = 16


def write_whisper(folder, seed=0):
    """Whisper's shapes, tiny and with random weights."""
    shapes = {
        "conv1": (WIDTH, 80, 3),
        "conv2": (WIDTH, WIDTH, 3),
        "embed_positions": (1500, WIDTH),
    }
    for layer in ("layers.0", "layers.1"):
        for name in ("fc1", "fc2", *(f"self_attn.{x}_proj" for x in ("q", "k", "v", "out"))):
            shapes[f"{layer}.{name}"] = (WIDTH, WIDTH)
        for name in ("self_attn_layer_norm", "final_layer_norm"):
            shapes[f"{layer}.{name}"] = (WIDTH,)
    random = np.random.default_rng(seed)
    weights = {
        f"model.encoder.{name}.weight": torch.tensor(random.normal(0, 0.1, shape)).float()
        for name, shape in shapes.items()
    }
    config = {"model_type": "whisper", "encoder_layers": 2, "encoder_attention_heads": 2}
    folder.mkdir(exist_ok=True)
    save_file(weights, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(config))
    return folder


@pytest.fixture
def model(tmp_path):
    return write_whisper(tmp_path / "model")


@pytest.mark.parametrize("kind", ["whisper", "mfcc"])
def test_frames_keep_time_through_95_seconds_with_no_pause(model, kind):
    extractor = Encoder(str(model), "cpu") if kind == "whisper" else Cepstra()
    time = np.arange(95 * RATE) / RATE
    # A hum, with a whistle for the first 0.2 s of each second, so that some lie at every join.
    samples = 0.1 * np.sin(2 * np.pi * 200 * time) + (time % 1 < 0.2) * np.sin(4000 * np.pi * time)
    speech = [Span(0, 30), Span(30, 60), Span(60, 95)]
    frames = np.concatenate(list(extract(samples.astype(np.float32), speech, extractor)))
    assert frame_numbers(speech, 95, extractor.rate).tolist() == list(range(95 * extractor.rate))
    seconds = frames.reshape(95, extractor.rate, -1)[1:-1]
    # Each second is like the typical one, and more so than if it were a frame early or late.
    errors = [
        np.square(np.roll(seconds, shift, axis=1) - seconds[:5].mean(axis=0)).sum(axis=(1, 2))
        for shift in (0, -1, 1)
    ]
    assert not np.argmin(errors, axis=0).any()
    change = np.linalg.norm(seconds.mean(axis=0) - seconds[:, extractor.rate // 2].mean(0), axis=1)
    whistle = np.flatnonzero(np.roll(change > change.max() / 2, extractor.rate // 2))
    assert (whistle.mean() + 0.5) / extractor.rate - 0.5 == pytest.approx(0.1, abs=0.02)


def test_an_encoder_is_named_by_its_weights_and_not_its_place(model, tmp_path):
    same, other = write_whisper(tmp_path / "same"), write_whisper(tmp_path / "other", seed=1)
    assert Encoder(str(model)).name == Encoder(str(same)).name != Encoder(str(other)).name


def refuse(*arguments):
    raise ConnectionError


def test_after_one_download_the_network_is_not_asked(model, monkeypatch):
    held = {}
    monkeypatch.setattr(hub, "try_to_load_from_cache", lambda name, file: held.get(file))
    monkeypatch.setattr(hub, "hf_hub_download", lambda _, f: held.setdefault(f, str(model / f)))
    first = Encoder("lab/model", "cpu")(sentence(0))
    monkeypatch.setattr(hub, "hf_hub_download", refuse)
    assert np.array_equal(Encoder("lab/model", "cpu")(sentence(0)), first)


def test_a_failed_download_says_how_to_bring_the_model_by_hand(monkeypatch):
    monkeypatch.setattr(hub, "try_to_load_from_cache", lambda name, file: None)
    monkeypatch.setattr(hub, "hf_hub_download", refuse)
    with pytest.raises(InputError, match=r"model.safetensors from .*lab/model.*--encoder FOLDER"):
        Encoder("lab/model")


def test_a_damaged_or_incomplete_model_is_named(model):
    weights = model / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:5000])
    with pytest.raises(InputError, match=r"model\.safetensors is damaged"):
        Encoder(str(model), "cpu")(sentence(0))
    weights.unlink()
    with pytest.raises(InputError, match="is not a speech encoder"):
        Encoder(str(model))


@pytest.mark.parametrize("device", ["gpu", "cuda:99", ""])
def test_a_device_that_is_not_there_is_refused_before_any_work(model, device):
    with pytest.raises(InputError, match=r"no device .* Use --device cpu"):
        Encoder(str(model), device)


def test_auto_takes_a_gpu_where_there_is_one(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert torch_device("auto") == "cuda"


def test_a_published_whisper_loads_by_name():
    try:
        encoder = Encoder("openai/whisper-tiny", "cpu")
    except InputError:
        pytest.skip("the model cannot be downloaded")
    frames = encoder(sentence(3)[: 2 * RATE])
    assert frames.shape == (100, 2 * 384)
    assert np.isfinite(frames).all()
