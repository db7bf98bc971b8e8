"""The lower layers of Whisper's encoder, on audio of its own length.

Stopping early and not padding to 30 s makes this many times faster than the whole model.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional as F

from unwritten.speech.audio import Samples
from unwritten.speech.int8 import Int8Linear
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
        self._linear: dict[str, Callable[[Tensor], Tensor]] = {}
        self._join("conv2", ["conv2"])
        for name in (f"layers.{index}" for index in range(max(layers))):
            self._join(f"{name}.qkv", [f"{name}.self_attn.{part}_proj" for part in "qkv"])
            for part in ("self_attn.out_proj", "fc1", "fc2"):
                self._join(f"{name}.{part}", [f"{name}.{part}"])

    def _join(self, name: str, parts: Sequence[str]) -> None:
        """Makes one linear layer of several that have the same input."""
        weights = [self._weights.pop(f"{part}.weight") for part in parts]
        zeros = weights[0].new_zeros(len(weights[0]))
        bias = torch.cat([self._weights.pop(f"{part}.bias", zeros) for part in parts])
        weight = torch.cat(weights).movedim(1, -1).flatten(1)
        if self._device == "cpu":
            quick = Int8Linear(weight.numpy(), bias.numpy())
            self._linear[name] = lambda x: torch.from_numpy(quick(x.numpy()))
        else:
            self._linear[name] = lambda x: F.linear(x, weight, bias)

    def _of(self, name: str) -> tuple[Tensor, Tensor | None]:
        return self._weights[f"{name}.weight"], self._weights.get(f"{name}.bias")

    def _norm(self, x: Tensor, name: str) -> Tensor:
        return F.layer_norm(x, x.shape[-1:], *self._of(name))

    def _embed(self, samples: Samples) -> Tensor:
        mel = log_mel(samples, self._bands)
        mel = (np.maximum(mel, mel.max() - 8) + 4) / 4
        x = torch.from_numpy(mel).to(self._device).T
        x = F.gelu(F.conv1d(x, *self._of("conv1"), padding=1))
        triples = F.pad(x.T, (0, 0, 1, 1)).contiguous().unfold(0, 3, 2).mT.flatten(1)
        x = F.gelu(self._linear["conv2"](triples.contiguous()))
        return x + self._weights["embed_positions.weight"][: len(x)]

    def _attend(self, x: Tensor, name: str) -> Tensor:
        joined = self._linear[f"{name}.qkv"](x).view(1, len(x), 3, self._heads, -1)
        attended = F.scaled_dot_product_attention(*joined.permute(2, 0, 3, 1, 4))
        return self._linear[f"{name}.self_attn.out_proj"](attended[0].transpose(0, 1).flatten(1))

    @torch.inference_mode()
    def __call__(self, window: Samples) -> Frames:
        x, kept = self._embed(window), []
        for index in range(max(self._layers)):
            name = f"layers.{index}"
            x = x + self._attend(self._norm(x, f"{name}.self_attn_layer_norm"), name)
            hidden = self._linear[f"{name}.fc1"](self._norm(x, f"{name}.final_layer_norm"))
            x = x + self._linear[f"{name}.fc2"](F.gelu(hidden))
            if index + 1 in self._layers:
                kept.append(x)
        return torch.cat(kept, 1).cpu().numpy()
