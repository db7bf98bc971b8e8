"""Whisper, whole, to write down speech in a language that it knows."""

from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from statistics import mode
from typing import Any

import torch

from unwritten.errors import InputError
from unwritten.progress import Advance
from unwritten.speech.audio import RATE, Samples

LONGEST_SECONDS = 30

_AT_ONCE, _TOKENS_A_SECOND = 8, 10


def _load(source: str) -> tuple[Any, Any]:
    try:
        transformers = import_module("transformers")
    except ImportError as error:
        raise InputError(
            '--draft-translations needs transformers. Run: pip install -e ".[encoders]"'
        ) from error
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()

    def load(**where: bool) -> tuple[Any, Any]:
        model = transformers.WhisperForConditionalGeneration.from_pretrained(
            source, use_safetensors=True, **where
        )
        return model, transformers.WhisperProcessor.from_pretrained(source, **where)

    # With no network, asking the hub about each file would take minutes.
    with suppress(OSError, ValueError):
        return load(local_files_only=True)
    try:
        return load()
    except (OSError, ValueError) as error:
        raise InputError(
            f"The Whisper model {source} is no folder here, and could not be downloaded. Save the "
            f"files of https://huggingface.co/{source} in a folder, and give --whisper FOLDER."
        ) from error


@torch.inference_mode()
def write_down(
    clips: Sequence[Samples], source: str, language: str | None, device: str, advance: Advance
) -> tuple[list[str], str]:
    """The text of each clip, and the language: if none is given, that of most of the longest."""
    model, processor = _load(source)
    known = {
        token.strip("<|>"): id_
        for token, id_ in getattr(model.generation_config, "lang_to_id", {}).items()
    }
    if not known or (language and language not in known):
        raise InputError(
            f"{source} does not know the language {language or 'of these recordings'}."
        )
    model.to(device)

    def features(some: Sequence[Samples]) -> Any:
        made = processor(list(some), sampling_rate=RATE, return_tensors="pt")
        return made.input_features.to(device, model.dtype)

    if language is None:
        heard = mode(model.detect_language(features(sorted(clips, key=len)[-_AT_ONCE:])).tolist())
        language = next(tag for tag, id_ in known.items() if id_ == heard)
    texts: list[str] = []
    for first in range(0, len(clips), _AT_ONCE):
        some = clips[first : first + _AT_ONCE]
        # Whisper can repeat itself without end.
        most = 10 + _TOKENS_A_SECOND * max(map(len, some)) // RATE
        tokens = model.generate(
            features(some), language=language, task="transcribe", max_new_tokens=most
        )
        texts += (text.strip() for text in processor.batch_decode(tokens, skip_special_tokens=True))
        advance(len(some))
    return texts, language
