"""The tables and the page that `transcribe` leaves in the project folder."""

from collections.abc import Sequence
from statistics import fmean

from unwritten.corpus import Corpus, Tier
from unwritten.formats.report.listing import listing_bytes
from unwritten.formats.writing.tsv import examples_cell, table_bytes
from unwritten.lexicon.candidates import Candidate
from unwritten.speech.clips import cut_clips

DRAFTS, CANDIDATES, PAGE = "drafts.tsv", "candidates.tsv", "candidates.html"

_CANDIDATES_WITH_CLIPS = 200


def draft_files(
    corpus: Corpus,
    tier: Tier,
    drafts: dict[str, str],
    candidates: Sequence[Candidate],
    jobs: int | None,
) -> dict[str, bytes]:
    # No column is named `audio` or `transcription`, so that this can never pass for a corpus.
    lines = (
        (
            u.id,
            u.recording,
            u.start,
            u.end,
            drafts[u.id],
            round(fmean(s.confidence or 0 for s in tier[u.id]), 3),
        )
        for u in corpus.utterances
        if u.id in drafts
    )
    words = (
        (c.word, c.transcribed, c.drafted, c.score, examples_cell(c.examples)) for c in candidates
    )
    # A word that only drafts have is news; the user has seen the others.
    news = [candidate for candidate in candidates if not candidate.transcribed]
    chosen = dict.fromkeys(
        [*candidates[:_CANDIDATES_WITH_CLIPS], *news[: _CANDIDATES_WITH_CLIPS // 2]]
    )
    clips = dict(cut_clips(corpus, (e for c in chosen for e in c.examples[:2]), jobs=jobs))
    rows = [
        (
            (c.word, c.transcribed, c.drafted),
            [(str(n), clips[e]) for n, e in enumerate(c.examples[:2], 1) if e in clips],
        )
        for c in chosen
    ]
    introduction = (
        f"Words that your dictionary lacks, the best attested first; {CANDIDATES} has all "
        f"{len(candidates):,}. A word that occurs only in drafts is a machine's guess."
    )
    return {
        DRAFTS: table_bytes(
            ("utterance", "recording", "start", "end", "draft", "confidence"), lines
        ),
        CANDIDATES: table_bytes(("word", "transcribed", "drafted", "score", "examples"), words),
        PAGE: listing_bytes(
            "Candidate words", introduction, ("Word", "Transcribed", "Drafted"), rows
        ),
    }
