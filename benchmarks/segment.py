"""`segment` on transcriptions with their spaces taken out: scores, word links and time."""

import csv
import io
import random
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import regex
from common import corpus_of, mboshi_ids, options, run_command

import unwritten
from unwritten.scoring.counts import Counts
from unwritten.scoring.text import score_text
from unwritten.words.segmenters import Attention

CORPORA = ("mboshi", "griko", "english")
# Boundary decisions a second by the C++ dpseg, as measured on another machine of this kind.
CPP_RATE = 0.58e6


def write(path: Path, lines) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return path


class Material:
    """Letters alone: case and punctuation would give boundaries away."""

    def __init__(self, given, name: str) -> None:
        self.utterances, self.folder = corpus_of(given.data, name).utterances, given.scratch / name
        texts = (regex.sub("['’`]", "", u.transcription.lower()) for u in self.utterances)
        self.truth = [" ".join(regex.findall(r"[\p{L}\p{M}]+", text)) for text in texts]
        self.unspaced = [line.replace(" ", "") for line in self.truth]
        self.text = write(self.folder / "unspaced.txt", self.unspaced)
        self.translations = {
            tag: write(self.folder / f"{tag}.txt", (u.translations[tag] for u in self.utterances))
            for tag in self.utterances[0].translations
        }
        self.first = list(self.translations.values())[:1]

    def show(self, system: str, lines, note: str = "", only=None) -> None:
        numbers = range(len(lines)) if only is None else only
        scores = score_text([lines[n] for n in numbers], [self.truth[n] for n in numbers])
        print(f"  {system:24} {scores}  {note}", flush=True)


def sentencepiece_lines(material: Material) -> list[str]:
    """It is even told the true number of word types, as far as the text allows."""
    import sentencepiece

    model, types = io.BytesIO(), {word for line in material.truth for word in line.split()}
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(material.unspaced),
        model_writer=model,
        vocab_size=len(types),
        hard_vocab_limit=False,
        character_coverage=1,
        normalization_rule_name="identity",
        add_dummy_prefix=False,
        split_by_unicode_script=False,
        minloglevel=2,
    )
    pieces = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return [" ".join(words) for words in pieces.encode(material.unspaced, out_type=str)]


def timed(material: Material, system: str, *arguments) -> float:
    output = material.folder / "out.txt"
    cost = run_command("segment", material.text, "-o", output, "--force", *arguments)
    note = f"{cost.seconds:.1f} s, {cost.gigabytes:.2f} GB"
    material.show(system, output.read_text("utf-8").splitlines(), note)
    return cost.seconds


def scores(material: Material) -> None:
    size = round(len("".join(material.unspaced)) / len(" ".join(material.truth).split()))
    blind = [" ".join(regex.findall(rf"\X{{1,{size}}}", line)) for line in material.unspaced]
    material.show(f"a cut every {size} letters", blind)
    material.show("SentencePiece", sentencepiece_lines(material))
    timed(material, "dpseg, unigram", "--method", "dpseg", "--ngram", 1)
    slow = timed(material, "dpseg, bigram", "--method", "dpseg")
    fast = timed(material, "default", *(a for f in material.first for a in ("--translations", f)))
    print(f"  default's time over dpseg's: {fast / slow:.2f}")


def dpseg_rate(material: Material) -> None:
    """A letter a symbol, as the C++ program was given, and the whole command is timed."""
    symbols = (" ".join(regex.findall(r"\X", line)) for line in material.unspaced)
    text, material.text = material.text, write(material.folder / "symbols.txt", symbols)
    sites = sum(len(regex.findall(r"\X", line)) - 1 for line in material.unspaced)
    rate = 2000 * sites / timed(material, "dpseg, on letters", "--method", "dpseg", "--symbols")
    print(f"  {rate / 1e6:.2f} million decisions a second, {rate / CPP_RATE:.1f} times the C++")
    material.text = text


def attention(material: Material) -> None:
    if not (files := list(material.translations.values())):
        return
    started = time.perf_counter()
    done = unwritten.segment(material.text, method=Attention(), translations=files)
    each = f"{(time.perf_counter() - started) / len(files):.0f} s a language"
    for name, lines in done.alternatives.items():
        material.show(f"attention, {name}", lines, each)


def taught(given, name: str, material: Material) -> None:
    """Mboshi has its own split. Elsewhere, every fifth sentence is a lesson, up to 200."""
    ids = [u.id for u in material.utterances]
    if name == "mboshi":
        few, test = mboshi_ids(given.data, "first_200"), mboshi_ids(given.data, "part", "test")
    else:
        few = set(ids[::5][:200])
        test = set(ids) - few
    lessons = [line for id_, line in zip(ids, material.truth, strict=True) if id_ in few]
    numbers = [n for n, id_ in enumerate(ids) if id_ in test and material.truth[n] not in lessons]
    words = sorted({word for line in lessons for word in line.split()})
    for system, lines in {
        f"{len(few)} sentences": lessons,
        f"their {len(words)} words": words,
    }.items():
        file = write(material.folder / "lessons.txt", lines)
        done = unwritten.segment(material.text, learn_from=file, translations=material.first)
        material.show(system, done.lines, only=numbers)


def new_text(material: Material) -> None:
    """Trains on the first four fifths, and applies the model to the sentences that those lack."""
    cut, model = len(material.truth) * 4 // 5, material.folder / "model"
    old = write(material.folder / "old.txt", material.unspaced[:cut])
    unwritten.segment(old, save_model=model, force=True)
    seen = set(material.unspaced[:cut])
    unseen = [n for n, line in enumerate(material.unspaced) if line not in seen]
    material.show("saved model", unwritten.segment(material.text, model=model).lines, only=unseen)


def eflomal_links(sides: list[list[str]]) -> dict[str, set]:
    import eflomal

    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch, name) for name in ("forward", "reverse")]
        eflomal.Aligner().align(
            *sides, links_filename_fwd=str(files[0]), links_filename_rev=str(files[1])
        )
        forward, reverse = (pharaoh(file.read_text().splitlines()) for file in files)
    both = {"both ways": forward & reverse, "either way": forward | reverse}
    return {f"eflomal, {n}": s for n, s in {"forward": forward, "reverse": reverse, **both}.items()}


def pharaoh(lines) -> set:
    return {
        (n, *map(int, link.split("-"))) for n, line in enumerate(lines) for link in line.split()
    }


def links(given) -> None:
    with (given.data / "griko" / "reference" / "word_links.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    sides = [[row[side].lower() for row in rows] for side in ("griko", "italian")]
    text, italian = (
        write(given.scratch / "links" / f"{n}.txt", s)
        for n, s in zip(("text", "it"), sides, strict=True)
    )
    ours = unwritten.segment(text, keep_spaces=True, translations=[italian]).links["it"]
    sizes = [(len(a.split()), len(b.split())) for a, b in zip(*sides, strict=True)]
    systems = {
        "diagonal": {
            (n, i, int((i + 0.5) * b / a)) for n, (a, b) in enumerate(sizes) for i in range(a)
        },
        **eflomal_links(sides),
        "default": {(n, *link) for n, own in enumerate(ours) for link in own},
    }
    truth = pharaoh(row["links"] for row in rows)
    for system, found in systems.items():
        counts = Counts(len(found & truth), len(found), len(truth))
        print(f"{system:20} P {counts.precision:.1f} R {counts.recall:.1f} F {counts.f:.1f}")


def scaling(given) -> None:
    """New sentences from a word bigram of the old ones, since repeats would cost nothing."""
    material, chance, following = Material(given, "mboshi"), random.Random(0), {}
    for line in material.truth:
        for before, word in pairwise(["", *line.split(), ""]):
            following.setdefault(before, []).append(word)

    def sentence() -> str:
        words = [chance.choice(following[""])]
        while words[-1]:
            words.append(chance.choice(following[words[-1]]))
        return " ".join(words[:-1])

    for count in (2000, 20_000):
        material.truth = [sentence() for _ in range(count)]
        material.text = write(given.scratch / "scaling.txt", material.truth)
        timed(material, f"{count:,} sentences")


def main() -> None:
    parser = options(__doc__, ["scores", "rate", "attention", "taught", "new", "links", "scaling"])
    parser.add_argument("--corpora", nargs="+", choices=CORPORA, default=CORPORA)
    given = parser.parse_args()
    given.scratch /= "segment"
    for name in given.corpora:
        print(name)
        material = Material(given, name)
        for part in given.parts:
            if part == "taught":
                taught(given, name, material)
            elif part == "rate" and name == "mboshi":
                dpseg_rate(material)
            elif run := {"scores": scores, "attention": attention, "new": new_text}.get(part):
                run(material)
    for part in set(given.parts) & {"links", "scaling"}:
        {"links": links, "scaling": scaling}[part](given)


if __name__ == "__main__":
    main()
