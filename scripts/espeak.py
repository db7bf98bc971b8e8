"""The espeak-ng synthesiser through its library, which tells when each word and phone starts."""

import ctypes
import ctypes.util
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.signal import resample_poly

from unwritten.corpus import Span
from unwritten.speech.audio import RATE

_SYNCHRONOUS, _WITH_PHONEME_EVENTS, _IN_IPA, _UTF8, _PHONEME_INPUT = 2, 1, 2, 1, 0x100
_END_OF_EVENTS, _WORD, _CLAUSE_END, _PHONEME = 0, 1, 5, 7
_WORDS_A_MINUTE, _PITCH, _PITCH_RANGE = 1, 3, 4


class _Event(ctypes.Structure):
    """`espeak_EVENT` in speak_lib.h."""

    _fields_ = (
        ("type", ctypes.c_int),
        ("unique_identifier", ctypes.c_uint),
        ("text_position", ctypes.c_int),
        ("length", ctypes.c_int),
        ("audio_position", ctypes.c_int),
        ("sample", ctypes.c_int),
        ("user_data", ctypes.c_void_p),
        ("name", ctypes.c_char * 8),
    )


class Said(NamedTuple):
    samples: NDArray
    phones: list[Span]
    """Pauses too."""
    words: list[tuple[int, int]]
    """For each word, the number of its first phone and its place in the text."""


class Synthesiser:
    def __init__(self, *, ipa: bool = False) -> None:
        self._library = ctypes.CDLL(ctypes.util.find_library("espeak-ng"))
        self._library.espeak_TextToPhonemes.restype = ctypes.c_char_p
        options = _WITH_PHONEME_EVENTS | _IN_IPA * ipa
        self._rate = self._library.espeak_Initialize(_SYNCHRONOUS, 0, None, options)
        self._samples: list[int] = []
        self._onsets: list[tuple[float, str]] = []
        self._words: list[tuple[int, int]] = []
        self._callback = ctypes.CFUNCTYPE(
            ctypes.c_int, ctypes.POINTER(ctypes.c_short), ctypes.c_int, ctypes.POINTER(_Event)
        )(self._receive)
        self._library.espeak_SetSynthCallback(self._callback)

    def _receive(self, samples, count, events) -> int:
        self._samples += samples[:count] if count else []
        for event in events:
            if event.type == _END_OF_EVENTS:
                break
            if event.type == _WORD:
                self._words.append((len(self._onsets), event.text_position - 1))
            if event.type == _PHONEME:
                self._onsets.append(
                    (event.audio_position / 1000, event.name.decode(errors="ignore"))
                )
        return 0

    def say(self, text: str, voice: str, pace: int, pitch: int = 50, melody: int = 50) -> Said:
        """Text in double square brackets is read as espeak-ng's own phoneme names."""
        self._samples, self._onsets, self._words = [], [], []
        self._library.espeak_SetVoiceByName(voice.encode())
        for name, value in ((_WORDS_A_MINUTE, pace), (_PITCH, pitch), (_PITCH_RANGE, melody)):
            self._library.espeak_SetParameter(name, value, 0)
        data = text.encode()
        self._library.espeak_Synth(data, len(data) + 1, 0, 0, 0, _UTF8 | _PHONEME_INPUT, None, None)
        phones = [Span(start, end, name) for (start, name), (end, _) in pairwise(self._onsets)]
        samples = resample_poly(np.array(self._samples) / 2**15, RATE, self._rate)
        return Said(samples, phones, self._words)

    def pronounce(self, clause: str, voice: str) -> list[list[str]]:
        """The phones of each word in IPA, with stress marks."""
        self._library.espeak_SetVoiceByName(voice.encode())
        text = ctypes.c_char_p(clause.encode())
        ipa = self._library.espeak_TextToPhonemes(
            ctypes.byref(text), _UTF8, ord("_") << 8 | _IN_IPA
        )
        words = ([phone for phone in word.split("_") if phone] for word in ipa.decode().split())
        return [word for word in words if word]


def give_closures_to_consonants(phones: list[Span], speech: NDArray, vowels: str) -> list[Span]:
    """espeak-ng starts a stop at its burst. A phonetician starts it where the vowel dies."""
    moved = list(phones)
    for place, phone in enumerate(phones):
        level = np.abs(speech[round(phone.start * RATE) : round(phone.end * RATE)])
        if phone.label[0] not in vowels or not level.any():
            continue
        last_loud = phone.start + np.flatnonzero(level > 0.15 * level.max())[-1] / RATE
        if phone.end - last_loud > 0.015:
            moved[place] = moved[place]._replace(end=last_loud + 0.005)
            if place + 1 < len(phones) and phones[place + 1].start == phone.end:
                moved[place + 1] = moved[place + 1]._replace(start=last_loud + 0.005)
    return moved
