"""Makes the demo corpus: an invented language, spoken by the espeak-ng synthesiser.

    python scripts/make_demo_corpus.py NEW_FOLDER

Needs espeak-ng's library (Debian: libespeak-ng1). The bundled corpus was made with version 1.51.
"""

import argparse
import random
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from espeak import Synthesiser, give_closures_to_consonants
from numpy.typing import NDArray

from unwritten.corpus import Span

SEED = 1
SENTENCES = 320
RATE = 16_000
BITS_A_SECOND = 20_000
NOISE_DECIBELS = -36
CONSONANTS, VOWELS = "kmntlsbpdgfvz", "aiuoe"
# Esperanto's sounds are plain, and its voice says them as they are given.
VOICES = {"voice1": "eo+m3", "voice2": "eo+f2", "voice3": "eo+m1", "voice4": "eo+f4"}

MEANINGS = {
    "actor": "child woman man dog hunter chief bird girl boy goat stranger monkey grandmother "
    "farmer snake healer",
    "thing": "fish basket yam knife pot rope stone egg net drum banana canoe mat spear seed "
    "feather shell blanket",
    "place": "village river house forest garden market hill path cave lake",
    "act on actor": "saw called followed helped heard chased fed feared greeted",
    "act on thing": "took carried found washed made sold dropped hid wanted broke",
    "act": "slept sang ran laughed waited danced fell returned",
    "quality": "big small old good red black heavy strange",
    "time": "yesterday today again slowly twice",
    "number": "two three many",
    "relation": "in near behind",
    "grammar": "subject object and",
}
SHORT_KINDS = ("relation", "grammar")
PLURALS = {"child": "children", "woman": "women", "man": "men", "fish": "fish", "knife": "knives"}

README = """\
# The demo corpus: an invented language, spoken by a synthesiser

No person speaks here, and no community speaks this language. A script invented the words and the
sentences, and espeak-ng said them in four voices. Synthetic speech is far more regular than a field
recording, so scores on it show that the program works, and not how well it will do on yours.

| File | Content |
|---|---|
| `audio/` | {sentences} sentences with {minutes:.0f} minutes of speech, as Opus, with faint noise |
| `utterances.tsv` | each sentence's voice, transcription and English translation |
| `reference/words.txt`, `reference/phones.txt` | times from the synthesiser, for scoring only |
| `reference/dictionary.txt` | the {words} words and what they mean |

The order is subject, object, verb. Adjectives and numbers follow their noun, and particles after
the noun phrase mark subject, object and place. Word frequencies follow Zipf's law within each
class. Nothing pauses between words.

Made by `scripts/make_demo_corpus.py` in the source of `unwritten`. Licence: CC0.
"""


class Phrase(NamedTuple):
    meanings: list[str]
    english: str


class Language:
    """Random words for fixed meanings, and sentences of them."""

    def __init__(self, chance: random.Random) -> None:
        self._chance = chance
        self.forms: dict[str, str] = {}
        for kind, meanings in MEANINGS.items():
            for meaning in meanings.split():
                while (form := self._invent(kind)) in self.forms.values():
                    pass
                self.forms[meaning] = form

    def _zipf(self, items: Sequence[str]) -> str:
        return self._chance.choices(items, [1 / (rank + 2) for rank in range(len(items))])[0]

    def _invent(self, kind: str) -> str:
        syllables = 1 if kind in SHORT_KINDS else self._chance.choice([2, 2, 2, 3, 3])
        return "".join(self._zipf(CONSONANTS) + self._zipf(VOWELS) for _ in range(syllables))

    def _word(self, kind: str) -> str:
        return self._zipf(MEANINGS[kind].split())

    def _maybe(self, share: float) -> bool:
        return self._chance.random() < share

    def _noun_phrase(self, kind: str) -> Phrase:
        noun = self._word(kind)
        if self._maybe(0.3):
            quality = self._word("quality")
            return Phrase([noun, quality], f"the {quality} {noun}")
        if kind != "place" and self._maybe(0.15):
            number = self._word("number")
            return Phrase([noun, number], f"{number} {PLURALS.get(noun, noun + 's')}")
        if kind != "place" and self._maybe(0.12) and (other := self._word(kind)) != noun:
            return Phrase([noun, "and", other], f"the {noun} and the {other}")
        return Phrase([noun], f"the {noun}")

    def sentence(self) -> Phrase:
        subject = self._noun_phrase("actor")
        target = self._chance.choice(["thing", "thing", "actor", None])
        verb = self._word(f"act on {target}" if target else "act")
        meanings, english = [*subject.meanings, "subject"], [subject.english, verb]
        if target:
            object_ = self._noun_phrase(target)
            meanings += [*object_.meanings, "object"]
            english.append(object_.english)
        if self._maybe(0.4 if target else 0.9):
            place, relation = self._noun_phrase("place"), self._word("relation")
            meanings += [*place.meanings, relation]
            english += [relation, place.english]
        if self._maybe(0.3):
            time = self._word("time")
            meanings.insert(0, time)
            english.append(time)
        return Phrase([*meanings, verb], " ".join(english).capitalize() + ".")


def say(synthesiser: Synthesiser, words: list[str], voice: str, pace: int) -> tuple[NDArray, list]:
    """Samples at `RATE`, and a span for each letter of the words."""
    stressed = [word if len(word) == 2 else f"{word[:-3]}'{word[-3:]}" for word in words]
    # Given as one long word, since espeak-ng would betray each space with a tiny gap.
    said = synthesiser.say(f"[[{''.join(stressed)}]].", voice, pace)
    phones = [phone for phone in said.phones if not phone.label.startswith("_")]
    if [phone.label for phone in phones] != list("".join(words)):
        raise RuntimeError(f"espeak-ng said {words} as {said.phones}")
    return said.samples, give_closures_to_consonants(phones, said.samples, VOWELS)


def record(speech: NDArray, before: float, after: float, noise: np.random.Generator) -> NDArray:
    """Puts a pause on each side, and a noise floor under it all."""
    speech = speech * 0.6 / np.abs(speech).max()
    padded = np.pad(speech, (round(before * RATE), round(after * RATE)))
    return padded + noise.normal(0, speech.std() * 10 ** (NOISE_DECIBELS / 20), len(padded))


def write_opus(path: Path, samples: NDArray) -> None:
    with av.open(str(path), "w", options={"fflags": "+bitexact"}) as container:
        stream = container.add_stream("libopus", rate=RATE, layout="mono")
        stream.bit_rate = BITS_A_SECOND
        frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "flt", "mono")
        frame.sample_rate, frame.pts = RATE, 0
        container.mux(stream.encode(frame))
        container.mux(stream.encode(None))


def make_corpus(folder: Path) -> None:
    chance, noise = random.Random(SEED), np.random.default_rng(SEED)
    language, synthesiser = Language(chance), Synthesiser()
    (folder / "audio").mkdir(parents=True)
    (folder / "reference").mkdir()
    rows = ["id\taudio\tspeaker\ttranscription\ttranslation_en"]
    times: dict[str, list[str]] = {"words": [], "phones": []}
    seconds = 0.0
    for number in range(SENTENCES):
        speaker = list(VOICES)[number % len(VOICES)]
        name = f"s{number + 1:03}"
        sentence = language.sentence()
        words = [language.forms[meaning] for meaning in sentence.meanings]
        speech, phones = say(synthesiser, words, VOICES[speaker], chance.randint(140, 175))
        before, after = chance.randint(15, 30) / 100, chance.randint(15, 30) / 100
        write_opus(folder / "audio" / f"{name}.opus", record(speech, before, after, noise))
        rows.append(f"{name}\taudio/{name}.opus\t{speaker}\t{' '.join(words)}\t{sentence.english}")
        unread = iter(phones)
        parts = [list(islice(unread, len(word))) for word in words]
        word_spans = [Span(p[0].start, p[-1].end, w) for p, w in zip(parts, words, strict=True)]
        for tier, spans in (("words", word_spans), ("phones", phones)):
            times[tier] += [
                f"{name} {span.start + before:.3f} {span.end + before:.3f} {span.label}"
                for span in spans
            ]
        seconds += phones[-1].end - phones[0].start
    files = {
        "utterances.tsv": rows,
        "reference/words.txt": times["words"],
        "reference/phones.txt": times["phones"],
        "reference/dictionary.txt": [
            f"{form} {f'({meaning} marker)' if meaning in ('subject', 'object') else meaning}"
            for meaning, form in sorted(language.forms.items(), key=lambda item: item[1])
        ],
        "README.md": README.format(
            sentences=SENTENCES, minutes=seconds / 60, words=len(language.forms)
        ).splitlines(),
    }
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Makes the demo corpus.")
    parser.add_argument("folder", type=Path, help="where to write it; must hold no corpus yet")
    make_corpus(parser.parse_args().folder)
