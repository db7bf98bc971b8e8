"""Results without excluded spans, speakers' names and local paths."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from unwritten.corpus import Corpus, Entry, Span, Utterance
from unwritten.corpus.timeline import touches
from unwritten.formats.annotations import read_documents
from unwritten.formats.reading.roles import known_speaker
from unwritten.formats.writing.contents import Contents
from unwritten.formats.writing.names import UniqueNames
from unwritten.formats.writing.pseudonyms import Pseudonyms


def for_sharing(contents: Contents) -> Contents:
    """Recordings keep their real paths, which writers read from and must not write down."""
    corpus = contents.corpus
    names = Pseudonyms(_speakers(corpus))
    text, label = cache(names.text), cache(names.label)
    recording_names, utterance_names = UniqueNames(), UniqueNames()
    recording_ids = {r.id: recording_names.claim(names.file(r.id)) for r in corpus.recordings}
    ids = {u.id: utterance_names.claim(names.file(u.id)) for u in corpus.utterances}
    excluded = {recording.id: recording.excluded for recording in corpus.recordings}
    holes = {u.id: excluded[u.recording or ""] for u in corpus.utterances}

    def shared_utterance(utterance: Utterance) -> Utterance:
        # Nothing tells which of its words were said in the excluded part.
        if touches(utterance.start, utterance.end, holes[utterance.id]):
            utterance = replace(utterance, transcription=None, translations={})
        return replace(
            utterance,
            id=ids[utterance.id],
            recording=recording_ids[utterance.recording or ""],
            speaker=names.speaker(utterance.speaker),
            transcription=utterance.transcription and text(utterance.transcription),
            translations={tag: text(line) for tag, line in utterance.translations.items()},
        )

    def shared_spans(utterance: str, spans: Sequence[Span]) -> list[Span]:
        kept = (span for span in spans if not touches(span.start, span.end, holes[utterance]))
        return [span._replace(label=label(span.label)) for span in kept]

    def shared_entry(entry: Entry) -> Entry:
        examples = (
            replace(example, utterance=ids[example.utterance])
            for example in entry.examples
            if example.utterance in ids
            and not touches(example.start, example.end, holes[example.utterance])
        )
        glosses = (replace(gloss, text=label(gloss.text)) for gloss in entry.glosses)
        return replace(
            entry,
            examples=tuple(examples),
            glosses=tuple(glosses),
            spelling=label(entry.spelling),
            typed_spelling=label(entry.typed_spelling),
        )

    recordings = (
        replace(recording, id=recording_ids[recording.id], speaker=names.speaker(recording.speaker))
        for recording in corpus.recordings
    )
    utterances = map(shared_utterance, corpus.utterances)
    return replace(
        contents,
        corpus=replace(corpus, recordings=tuple(recordings), utterances=tuple(utterances)),
        tiers={
            name: {ids[id_]: shared_spans(id_, spans) for id_, spans in tier.items() if id_ in ids}
            for name, tier in contents.tiers.items()
        },
        lexicon=tuple(map(shared_entry, contents.lexicon)),
        pronunciations={
            word: sounds for word, sounds in contents.pronunciations.items() if label(word) == word
        },
        pseudonyms=names,
    )


def _speakers(corpus: Corpus) -> Iterator[str | None]:
    yield from (utterance.speaker for utterance in corpus.utterances)
    yield from (recording.speaker for recording in corpus.recordings)
    # The files that are copied also name people who gave no utterance, or who were renamed.
    sources = (source for recording in corpus.recordings for source in recording.sources)
    for path in dict.fromkeys(s.path for s in sources if s.format in ("eaf", "textgrid")):
        for document in read_documents(path):
            for tier in document.tiers:
                yield known_speaker(tier.speaker or tier.name.partition("@")[2])
