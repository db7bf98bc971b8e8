from dataclasses import replace

import numpy as np

from unwritten.corpus import Span, Utterance
from unwritten.lexicon.clustering import group_words
from unwritten.lexicon.entries import Token, make_entries
from unwritten.lexicon.glossing import gloss_types
from unwritten.lexicon.identity import inherited_ids
from unwritten.lexicon.links import translation_words


def spans(labels):
    """A second for each."""
    return [Span(n, n + 1, label, 1.0) for n, label in enumerate(labels)]


def test_tokens_that_sound_alike_form_a_type_and_untrusted_ones_only_join():
    random, kinds = np.random.default_rng(0), [*[0, 1, 2] * 8, 0, 3, 3]
    vectors = np.eye(64)[kinds] + random.normal(0, 0.03, (len(kinds), 64))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    labels = group_words(vectors.astype(np.float32), np.arange(27) < 24, jobs=1).tolist()
    assert labels[:25] == [*labels[:3] * 8, labels[0]]
    assert len(set(labels)) == 5


def test_glosses_are_found_in_each_language_whatever_the_word_order():
    random, english, french = np.random.default_rng(0), "abcdefgh", "stuvwxyz"
    words, utterances = {}, []
    for id_ in map(str, range(60)):
        said = random.choice(8, 3, replace=False).tolist()
        words[id_] = spans(f"w{n}" for n in said)
        texts = {"en": ["the", *(english[n] for n in said)], "fr": [french[n] for n in said[::-1]]}
        texts = {tag: " ".join(text) for tag, text in texts.items()}
        utterances.append(Utterance(id_, "r", translations=texts if int(id_) % 5 else {}))
    glosses = gloss_types(words, utterances, ["en", "fr"])
    for tag, meanings in (("en", english), ("fr", french)):
        best = [next(g.text for g in glosses[f"w{n}"] if g.language == tag) for n in range(8)]
        assert best == list(meanings)
    assert not gloss_types(words, [replace(u, overlapped=True) for u in utterances], ["en"])


def test_translations_are_split_whatever_their_script_or_accents():
    assert translation_words("L'E\u0301té, 我们!") == ["l", "été", "我", "们"]


def test_examples_are_the_clearest_and_from_several_speakers():
    said = [("A", "w1", 0.8), ("A", "w1", 0.9), ("B", "w1", 0.5), ("B", "w2", 0.9)]
    tokens = [
        Token(Utterance(str(n), "r", speaker=who), Span(0, 1, label, 1.0), f"u{n}", typicality)
        for n, (who, label, typicality) in enumerate(said)
    ]
    (entry,) = make_entries(tokens, {}, {token.utterance.id for token in tokens})
    assert (entry.id, entry.form, entry.count, entry.speakers) == ("w1", "u1", 3, 2)
    assert [example.utterance for example in entry.examples] == ["1", "2", "0"]


def test_the_larger_part_keeps_an_id_when_types_split_or_merge():
    assert inherited_ids({"r": spans("aaabbc")}, {"r": spans("xxyzzz")}) == {"x": "a", "z": "b"}


def test_new_audio_does_not_cost_a_type_its_id():
    assert inherited_ids({"r": spans("a")}, {"r": spans("x"), "new": spans("x" * 50)}) == {"x": "a"}
