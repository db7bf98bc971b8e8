"""What the report may say about people and files."""

import json
from collections import Counter
from collections.abc import Mapping

import regex

from unwritten.corpus import Corpus, Utterance
from unwritten.corpus.characters import composed

HIDDEN = "[hidden]"

# Any other text in a setting may be a path or a name.
_PUBLIC_SETTING = regex.compile(r"encoder|mfcc|auto|cpu|cuda|mps|openai/whisper-[a-z]+(-v\d)?")
_NAME_PART = regex.compile(r"[\p{L}\p{M}]{3,}")


class Names:
    """Shows names as they are or, if `anonymous`, leaves them out."""

    def __init__(self, corpus: Corpus, anonymous: bool) -> None:
        self.anonymous = anonymous
        named = [u.speaker for u in corpus.utterances] + [r.speaker for r in corpus.recordings]
        speakers = [name for name, _ in Counter(filter(None, named)).most_common()]
        self._aliases = {name: f"Speaker {number}" for number, name in enumerate(speakers, 1)}
        # Initials and particles such as "de" would match ordinary words.
        parts = {part for name in speakers for part in _NAME_PART.findall(composed(name))}
        parts |= {composed(name) for name in speakers if len(name) > 1}
        self._mention = parts and regex.compile(r"(?i)(?<!\w)\L<parts>(?!\w)", parts=parts)

    def speaker(self, name: str | None) -> str:
        if not name:
            return "Unknown speaker"
        return self._aliases[name] if self.anonymous else name

    def utterance(self, utterance: Utterance, number: int) -> str:
        return f"Utterance {number}" if self.anonymous else utterance.id

    def text(self, text: str) -> str:
        """A translation, gloss or transcription, in which a speaker may be mentioned."""
        if not (self.anonymous and self._mention):
            return text
        return str(self._mention.sub(HIDDEN, composed(text)))

    def settings(self, settings: Mapping[str, object]) -> dict[str, str]:
        return {
            name: HIDDEN if self.anonymous and not _is_public(value) else _as_text(value)
            for name, value in settings.items()
        }


def _as_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _is_public(value: object) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_public, value))
    if isinstance(value, str):
        return bool(_PUBLIC_SETTING.fullmatch(value))
    return value is None or isinstance(value, int | float)
