"""A pretrained speech encoder, by its name on the model hub or from a folder."""

import json
import threading
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import numpy as np

from unwritten.errors import InputError
from unwritten.speech.audio import RATE, Samples, fingerprint
from unwritten.speech.spectra import Frames

_CONFIG, _WEIGHTS = "config.json", "model.safetensors"
_LOADING = threading.Lock()


def torch_device(device: str) -> str:
    """The device that `--device` stands for: `auto` is a GPU where there is one."""
    import torch

    if device == "auto":
        return "cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu"
    try:
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(
            f"There is no device {device!r} here ({str(error).splitlines()[0]}). "
            "Use --device cpu, or auto."
        ) from error
    return device


def _fetch(name: str, file: str) -> Path:
    """Asks the network only for what is not on disk, so one download serves for good."""
    import huggingface_hub as hub

    try:
        held = hub.try_to_load_from_cache(name, file)
        return Path(held if isinstance(held, str) else hub.hf_hub_download(name, file))
    except Exception as error:  # The hub passes on whatever its HTTP library raises.
        raise InputError(
            f"The encoder {name} is no folder here, and could not be downloaded "
            f"({type(error).__name__}). To bring it by hand, save {_CONFIG} and {_WEIGHTS} from "
            f"https://huggingface.co/{name}/tree/main in a folder, and give --encoder FOLDER. "
            "Or use --features mfcc, which needs no model."
        ) from error


class Encoder:
    """Two neighbouring layers from the middle of a model, where phones show best.

    Loads its weights only when something has to be encoded.
    """

    rate = 50

    def __init__(self, source: str, device: str = "auto") -> None:
        config, self._weights = (
            Path(source).absolute() / file if Path(source).is_dir() else _fetch(source, file)
            for file in (_CONFIG, _WEIGHTS)
        )
        try:
            self._config = json.loads(config.read_bytes())
            self._is_whisper = self._config["model_type"] == "whisper"
            depth = self._config["encoder_layers" if self._is_whisper else "num_hidden_layers"]
            digest = fingerprint(self._weights)
        except (OSError, ValueError, KeyError, InputError) as error:
            raise InputError(
                f"{source} is not a speech encoder: it needs a model's {_CONFIG} and {_WEIGHTS}."
            ) from error
        self._layers = (max(1, depth // 2), depth // 2 + 1)
        self._device = device if device in ("auto", "cpu") else torch_device(device)
        self.centre = 0.0 if self._is_whisper else 0.5
        self.name = f"{self._config['model_type']}-{digest[:12]}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Encoder) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self.name)

    @lru_cache(maxsize=1)  # noqa: B019 (the copies that reach a worker share one loaded model)
    def _load(self) -> Callable[[Samples], Frames]:
        from safetensors import SafetensorError

        device = torch_device(self._device)
        try:
            if self._is_whisper:
                from unwritten.speech.whisper import WhisperLayers

                heads = self._config["encoder_attention_heads"]
                return WhisperLayers(self._weights, heads, self._layers, device)
            from unwritten.speech.waveform_models import WaveformLayers

            return WaveformLayers(self._weights.parent, self._layers, device)
        except SafetensorError as error:
            raise InputError(f"{self._weights} is damaged ({error}). Fetch it again.") from error

    def __call__(self, window: Samples) -> Frames:
        import torch

        with _LOADING:
            model = self._load()
        # Recordings are encoded side by side, which is faster than sharing cores within one.
        torch.set_num_threads(1)
        frames, wanted = model(window), len(window) * self.rate // RATE
        return np.pad(frames[:wanted], ((0, max(0, wanted - len(frames))), (0, 0)), mode="edge")
