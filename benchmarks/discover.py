"""`discover` with default settings: scores beside baselines, glosses, time and memory."""

import shutil
from collections import Counter, defaultdict
from pathlib import Path

from common import corpus_of, mboshi_ids, options, run_command

import unwritten
from unwritten.corpus import Span
from unwritten.formats.reference import read_reference
from unwritten.lexicon.glossing import gloss_types
from unwritten.lexicon.links import translation_words
from unwritten.project import Project
from unwritten.scoring.baselines import blind_units, blind_words
from unwritten.scoring.units import score_units
from unwritten.scoring.words import score_words


def show_glosses(project: Project, reference: dict, language: str) -> None:
    """An entry is right if its top gloss is that of the reference word it mostly covers."""
    utterances = project.utterances()
    reference = {
        id_: [span._replace(label=span.label.lower()) for span in spans]
        for id_, spans in reference.items()
    }
    wanted = {
        word: glosses[0].text
        for word, glosses in gloss_types(reference, utterances, [language]).items()
    }
    covered, beside = defaultdict(Counter), defaultdict(Counter)
    said = {u.id: translation_words(u.translations.get(language, "")) for u in utterances}
    for id_, spans in project.tier("words").items():
        for span in spans:
            covered[span.label][max(reference[id_], key=span.overlap).label] += 1
            beside[span.label].update(dict.fromkeys(said[id_], 1))
    commonest = Counter(word for words in said.values() for word in words).most_common(1)[0][0]
    for top in (200, 1000):
        entries, right = project.lexicon()[:top], Counter()
        for entry in entries:
            truth = wanted.get(covered[entry.id].most_common(1)[0][0])
            ours = next((g.text for g in entry.glosses if g.language == language), "")
            right["default"] += ours == truth
            right["most frequent word"] += commonest == truth
            right["most frequent beside it"] += beside[entry.id].most_common(1)[0][0] == truth
        shares = ", ".join(f"{name} {100 * n / len(entries):.1f}" for name, n in right.items())
        print(f"  top gloss of {len(entries)} entries: {shares}")


def show_scores(data: Path, name: str, work: Path) -> None:
    folder = data / name / "reference"
    words = read_reference(folder / "words.txt")
    phones = read_reference(folder / "phones.txt") if (folder / "phones.txt").exists() else None
    with Project(work) as project:
        found, speech, utterances = (
            project.tier("words"),
            project.tier("speech"),
            project.utterances(),
        )
        print(f"{name}\n  words  {score_words(found, words, phones)}")
        print(f"  blind  {score_words(blind_words(speech), words, phones)}")
        for half in "ab" if name == "mboshi" else ():
            part = {id_: words[id_] for id_ in mboshi_ids(data, "half", half)}
            print(f"  half {half} {score_words(found, part, phones)}")
        units = {"units": project.tier("units"), "blind": blind_units(speech)}
        if (folder / "beer_units.txt").exists():
            units["beer"] = read_reference(folder / "beer_units.txt")
        extents = {u.id: Span(u.start, u.end) for u in utterances}
        for label, tier in units.items() if phones else ():
            print(f"  {label:6} {score_units(tier, phones, extents)}")
        if language := next(iter(utterances[0].translations), None):
            show_glosses(project, words, language)


def main() -> None:
    parser = options(__doc__, ["speed", "mboshi", "griko", "timit"])
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    for name in given.parts:
        if name == "speed":
            from peers.bare_encoder import bare_pass_seconds

            work = given.scratch / "cold"
            shutil.rmtree(work, ignore_errors=True)
            cold = run_command("discover", given.data / "mboshi" / "corpus", "-o", work)
            warm = run_command("discover", given.data / "mboshi" / "corpus", "-o", work)
            bare = bare_pass_seconds(corpus_of(given.data, "mboshi"))
            print(f"cold {cold.seconds:.0f} s, {cold.gigabytes:.2f} GB; warm {warm.seconds:.0f} s")
            print(f"bare encoder pass {bare:.0f} s; ratio {cold.seconds / bare:.2f}")
        else:
            unwritten.discover(given.data / name / "corpus", given.scratch / name, seed=given.seed)
            show_scores(given.data, name, given.scratch / name)


if __name__ == "__main__":
    main()
