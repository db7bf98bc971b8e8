import numpy as np
import pytest
from sounds import demo_rows, sentence, write_sound, write_table

from unwritten import InputError, discover, export, gloss
from unwritten.cli import main
from unwritten.corpus import Span
from unwritten.formats.reference import read_reference
from unwritten.jobs.demo import BUNDLED_CORPUS
from unwritten.lexicon.links import translation_words
from unwritten.project import Project
from unwritten.scoring.keywords import keyword_curve, span_frames
from unwritten.speech import recogniser
from unwritten.terms.glossers import UtdAlign
from unwritten.terms.task import Task

WORDS = read_reference(BUNDLED_CORPUS / "reference" / "words.txt")
MEANING = dict(
    line.split(maxsplit=1)
    for line in (BUNDLED_CORPUS / "reference" / "dictionary.txt").read_text().splitlines()
)
WITHHELD = {row["id"]: translation_words(row["translation_en"]) for row in demo_rows()[100:130]}


def test_keywords_are_about_as_precise_as_promised(study):
    found = study.done.languages["en"]
    assert found.keywords.keys() <= WITHHELD.keys() and "the" in found.stop_words
    curve = keyword_curve(found.keywords, WITHHELD, found.stop_words)
    assert found.expected.precision >= 50 and found.expected.utterances == 100
    assert curve.precision[-1] > 35 and curve.recall[-1] > 25


def share_of_right_spans(found):
    sure = [
        MEANING.get(max(WORDS[id_], key=span.overlap).label) == span.label
        for id_, spans in found.spans.items()
        for span in spans
        if span.label in MEANING.values()
    ]
    assert len(sure) > 200
    return np.mean(sure)


def test_spans_lie_on_the_words_that_they_translate(study):
    assert share_of_right_spans(study.done.languages["en"]) > 0.6


def test_transcriptions_and_jobs_change_nothing_and_precision_is_a_threshold(study):
    write_table(study.corpus, [row | {"transcription": ""} for row in study.rows])
    before = study.done.languages["en"]
    after = gloss(study.corpus, study.work, features="mfcc", jobs=1, precision=0.8).languages["en"]
    assert after.spans == before.spans and after.expected.recall < before.expected.recall
    assert all(set(spans) <= set(before.keywords[id_]) for id_, spans in after.keywords.items())


def test_a_large_corpus_is_learned_from_a_sample_and_glossed_in_batches(study, monkeypatch):
    held = []

    def watched(speech, translations, *rest):
        held.append(sum(map(bool, translations)) / len(translations))
        return Task(speech, translations, *rest)

    monkeypatch.setattr("unwritten.jobs.gloss.SECONDS_AT_ONCE", 130)
    monkeypatch.setattr("unwritten.jobs.gloss.Task", watched)
    found = gloss(study.corpus, study.work, features="mfcc", precision=0.5).languages["en"]
    assert len(held) > 1 and held[0] == 1 and 0 < held[1] < 1
    assert list(found.spans) == list(study.done.languages["en"].spans)
    assert share_of_right_spans(found) > 0.6
    curve = keyword_curve(found.keywords, WITHHELD, found.stop_words)
    assert curve.precision[-1] > 35 and curve.recall[-1] > 25


@pytest.mark.parametrize("method", ["prototypes", UtdAlign(0.88)])
def test_the_papers_systems_beat_chance(study, method):
    found = gloss(study.corpus, study.work, method=method, precision=0).languages["en"]
    assert keyword_curve(found.keywords, WITHHELD, found.stop_words).precision[9] >= 30
    said = {row["id"]: translation_words(row["translation_en"]) for row in study.rows}
    assert all(s.label in said[id_] for id_, spans in found.spans.items() for s in spans)


def test_term_discovery_clusters_the_same_words(study):
    discover(study.corpus, study.work, method="utd", features="mfcc", audio=False)
    with Project(study.work) as project:
        heard = [
            {
                max(WORDS[e.utterance], key=Span(e.start, e.end).overlap).label
                for e in entry.examples
            }
            for entry in project.lexicon()
        ]
    assert len(heard) >= 10 and np.mean([len(words) == 1 for words in heard]) > 0.5


def test_term_discovery_that_finds_nothing_is_no_fault(study, monkeypatch):
    monkeypatch.setattr("unwritten.jobs.discovering.DTW_THRESHOLD", 1.0)
    assert discover(study.corpus, study.work, method="utd", features="mfcc").words == 0
    found = gloss(study.corpus, study.work, method=UtdAlign(1.0)).languages["en"]
    assert not found.keywords and found.expected.threshold is None


def test_an_exclusion_takes_away_keywords_that_may_come_from_its_translation(study, tmp_path):
    with (study.work / "corpus.toml").open("a") as file:
        file.write('\n[recordings."audio/s001.opus"]\nexclude = true\n')
    names = {path.name for path in export(study.work, "tsv", tmp_path).files}
    assert "translation-spans.tsv" in names and "keywords.tsv" not in names


@pytest.mark.parametrize(
    ("translated", "options", "cause"),
    [
        (0, [], "no written translations"),
        (5, [], "20 at the least"),
        (100, ["--precision", "60"], "like 0.6"),
        (100, ["--match-share", "0.5"], "not a setting"),
        (100, ["--method", "prototypes", "--match-share", "2"], "up to 1"),
        (100, ["--draft-translations"], "no oral translations"),
    ],
)
def test_what_cannot_work_is_refused_with_its_cause(study, translated, options, cause, capsys):
    for row in study.rows[translated:]:
        row["translation_en"] = ""
    corpus = write_table(study.corpus, study.rows)
    with pytest.raises(SystemExit, match="2"):
        main(["gloss", str(corpus), "-o", str(study.work), "--features", "mfcc", *options])
    assert cause in capsys.readouterr().err


def test_oral_translations_are_drafted_used_and_kept_apart(tmp_path, monkeypatch):
    corpus, work, rows = tmp_path / "corpus", tmp_path / "work", demo_rows()[:24]
    for number, row in enumerate(rows):
        source = write_sound(corpus / f"{row['id']}.wav", sentence(number))
        write_sound(corpus / f"{source.name}_Annotations/0_to_9_Translation.wav", sentence(number))
    texts = [row["translation_en"] for row in rows]
    monkeypatch.setattr(recogniser, "write_down", lambda clips, *_: (texts[: len(clips)], "en"))
    assert gloss(corpus, work, features="mfcc", draft_translations=True).languages["en"].spans
    assert discover(corpus, work, features="mfcc").languages == ("en",)
    with Project(work) as project:
        assert project.tier("drafted-translations")["s002"][0].label == texts[1]
        assert project.tier("glosses") and not any(u.translations for u in project.utterances())
    with (work / "corpus.toml").open("a") as file:
        file.write('\n[recordings."s002.wav_Annotations/0_to_9_Translation.wav"]\nexclude = true\n')
    names = {path.stem for path in export(work, "tsv", tmp_path / "out").files}
    assert not names & {"drafted-translations", "translation-spans", "glosses"}
    with pytest.raises(InputError, match="--draft-translations"):
        gloss(corpus, work, features="mfcc")


def test_the_measures_count_words_once_and_frames_by_word():
    found = {
        "a": [
            Span(0, 1, "x", 0.9),
            Span(0, 1, "z", 0.8),
            Span(1, 2, "x", 0.7),
            Span(0, 1, "y", 0.1),
        ]
    }
    curve = keyword_curve(found, {"a": ["x", "y", "the"], "b": ["x", "w"]}, ["the"])
    assert curve.average_precision == pytest.approx(100 * (1 + 2 / 3) / 4)
    assert (curve.recall_at(60), curve.recall_at(70)) == (50, 25)
    counts = span_frames({"a": found["a"][:2]}, {"a": [Span(0.5, 1.5, "X")]})
    assert (counts.precision, counts.recall) == (25, 50)
