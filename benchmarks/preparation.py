"""How much of the Mboshi corpus's published cleaning `unwritten prepare` reproduces.

python benchmarks/preparation.py ../shared/data/mboshi/reference/as_typed.tsv
"""

import argparse
import csv
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import regex

from unwritten.corpus.characters import decomposed
from unwritten.corpus.drafting import draft_orthography
from unwritten.corpus.preparation import clean_transcription, tokenise_translation
from unwritten.formats.text import read_text

# Each kind of difference is named for the first of these whose removal makes the two lines equal.
KINDS = {
    "spaces": r"\s",
    "punctuation or hyphens": r"&\w+;|[\s\p{P}]",
    "accents": r"&\w+;|[\s\p{P}\p{M}]",
}


def kind_of_difference(ours: str, theirs: str) -> str:
    for kind, ignored in KINDS.items():
        if regex.sub(ignored, "", decomposed(ours)) == regex.sub(ignored, "", decomposed(theirs)):
            return kind
    return "letters"


def compare(name: str, ours: Sequence[str], theirs: Sequence[str], examples: int) -> None:
    differences = defaultdict(list)
    for our, their in zip(ours, theirs, strict=True):
        if our != their:
            differences[kind_of_difference(our, their)].append((our, their))
    same = len(ours) - sum(map(len, differences.values()))
    print(f"{name}: {same} of {len(ours)} lines reproduced ({same / len(ours):.1%})")
    for kind, pairs in sorted(differences.items(), key=lambda item: -len(item[1])):
        print(f"  {len(pairs)} differ in {kind}")
        for our, their in list(dict.fromkeys(pairs))[:examples]:
            print(f"    ours:      {our}\n    published: {their}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("as_typed", type=Path)
    parser.add_argument("--examples", type=int, default=2, help="for each kind of difference")
    options = parser.parse_args()
    lines = read_text(options.as_typed).split("\n")
    rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    orthography = draft_orthography(row["typed"] for row in rows)
    mboshi = [clean_transcription(row["typed"], orthography) for row in rows]
    compare("Mboshi", mboshi, [row["cleaned"] for row in rows], options.examples)
    french = [tokenise_translation(row["fr_typed"], "fr", escape=True) for row in rows]
    compare("French", french, [row["fr_cleaned"] for row in rows], options.examples)


if __name__ == "__main__":
    main()
