"""The lower layers of Whisper's encoder, on audio of its own length.

Stopping early and not padding to 30 s makes this many times faster than the whole model.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional as F

from unwritten.speech.audio import Samples
from unwritten.speech.spectra import Frames, log_mel


class WhisperLayers:
    """Gives the outputs of `layers` (counted from 1) side by side, 50 frames a second."""

    def __init__(self, weights: Path, heads: int, layers: Sequence[int], device: str) -> None:
        self._heads, self._layers, self._device = heads, tuple(layers), device
        self._weights: dict[str, Tensor] = {}
        with safe_open(weights, "pt") as file:
            for key in file.keys():  # noqa: SIM118 (not a dict)
                name = key.removeprefix("model.").removeprefix("encoder.")
                too_high = name.startswith("layers.") and int(name.split(".")[1]) >= max(layers)
                if "decoder" not in key and not too_high:
                    self._weights[name] = file.get_tensor(key).to(device, torch.float32).clone()
        self._bands = self._weights["conv1.weight"].shape[1]

    def _of(self, name: str) -> tuple[Tensor, Tensor | None]:
        return self._weights[f"{name}.weight"], self._weights.get(f"{name}.bias")

    def _norm(self, x: Tensor, name: str) -> Tensor:
        return F.layer_norm(x, x.shape[-1:], *self._of(name))

    def _embed(self, samples: Samples) -> Tensor:
        mel = log_mel(samples, self._bands)
        mel = (np.maximum(mel, mel.max() - 8) + 4) / 4
        x = torch.from_numpy(mel).to(self._device).T
        x = F.gelu(F.conv1d(x, *self._of("conv1"), padding=1))
        x = F.gelu(F.conv1d(x, *self._of("conv2"), stride=2, padding=1)).T
        return x + self._weights["embed_positions.weight"][: len(x)]

    def _attend(self, x: Tensor, name: str) -> Tensor:
        query, key, value = (
            F.linear(x, *self._of(f"{name}.{part}_proj"))
            .view(1, len(x), self._heads, -1)
            .transpose(1, 2)
            for part in "qkv"
        )
        attended = F.scaled_dot_product_attention(query, key, value)
        return F.linear(attended[0].transpose(0, 1).flatten(1), *self._of(f"{name}.out_proj"))

    @torch.inference_mode()
    def __call__(self, window: Samples) -> Frames:
        x, kept = self._embed(window), []
        for index in range(max(self._layers)):
            name = f"layers.{index}"
            x = x + self._attend(self._norm(x, f"{name}.self_attn_layer_norm"), f"{name}.self_attn")
            hidden = F.linear(self._norm(x, f"{name}.final_layer_norm"), *self._of(f"{name}.fc1"))
            x = x + F.linear(F.gelu(hidden), *self._of(f"{name}.fc2"))
            if index + 1 in self._layers:
                kept.append(x)
        return torch.cat(kept, 1).cpu().numpy()
