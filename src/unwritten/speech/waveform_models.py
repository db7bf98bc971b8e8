"""Encoders of the wav2vec 2.0 family (HuBERT, WavLM, XLS-R), through `transformers`."""

from collections.abc import Sequence
from pathlib import Path

import torch

from unwritten.errors import InputError
from unwritten.speech.audio import Samples
from unwritten.speech.spectra import Frames

_SAMPLES_A_FRAME = 320


class WaveformLayers:
    """Gives the outputs of `layers` (counted from 1) side by side, 50 frames a second."""

    def __init__(self, folder: Path, layers: Sequence[int], device: str) -> None:
        try:
            from transformers import AutoModel
        except ImportError as error:
            raise InputError(
                "Encoders other than Whisper need one more package: pip install transformers"
            ) from error
        # Kernels are code that would be fetched from the hub, and are on by default.
        model = AutoModel.from_pretrained(
            folder, use_safetensors=True, trust_remote_code=False, use_kernels=False
        )
        if getattr(model.config, "inputs_to_logits_ratio", None) != _SAMPLES_A_FRAME:
            raise InputError(
                f"The encoder in {folder} is a {model.config.model_type} model. Name one of the "
                "Whisper, wav2vec 2.0, HuBERT or WavLM families."
            )
        # One layer more than is read, since some models normalise their last one.
        model.encoder.layers = model.encoder.layers[: max(layers) + 1]
        self._model, self._layers, self._device = model.float().eval().to(device), layers, device

    @torch.inference_mode()
    def __call__(self, window: Samples) -> Frames:
        wave = torch.from_numpy((window - window.mean()) / (window.std() + 1e-7)).to(self._device)
        states = self._model(wave[None], output_hidden_states=True).hidden_states
        return torch.cat([states[layer][0] for layer in self._layers], 1).cpu().numpy()
