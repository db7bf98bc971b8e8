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

    def __init__(self, folder: Path, heads: int, layers: Sequence[int], device: str) -> None:
        self._heads, self._layers, self._device = heads, tuple(layers), device
        self._weights: dict[str, Tensor] = {}
        for path in sorted(folder.glob("model*.safetensors")):
            with safe_open(path, "pt") as file:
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

    def _attend(self, x: Tensor, name: str, lengths: list[int]) -> Tensor:
        def heads(part: str) -> tuple[Tensor, ...]:
            projected = F.linear(x, *self._of(f"{name}.{part}_proj"))
            return projected.view(1, len(x), self._heads, -1).transpose(1, 2).split(lengths, 2)

        attended = map(F.scaled_dot_product_attention, heads("q"), heads("k"), heads("v"))
        joined = torch.cat([window[0].transpose(0, 1).flatten(1) for window in attended])
        return F.linear(joined, *self._of(f"{name}.out_proj"))

    @torch.inference_mode()
    def __call__(self, windows: Sequence[Samples]) -> list[Frames]:
        # Windows lie end to end in one matrix: no padding, and none sees its neighbours.
        embedded = [self._embed(window) for window in windows]
        lengths = [len(window) for window in embedded]
        x, kept = torch.cat(embedded), []
        for index in range(max(self._layers)):
            name = f"layers.{index}"
            normed = self._norm(x, f"{name}.self_attn_layer_norm")
            x = x + self._attend(normed, f"{name}.self_attn", lengths)
            hidden = F.linear(self._norm(x, f"{name}.final_layer_norm"), *self._of(f"{name}.fc1"))
            x = x + F.linear(F.gelu(hidden), *self._of(f"{name}.fc2"))
            if index + 1 in self._layers:
                kept.append(x)
        return [window.numpy() for window in torch.cat(kept, 1).cpu().split(lengths)]
