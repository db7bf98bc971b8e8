"""`transcribe` on Mboshi: errors on the test part, and on a speaker who was never heard."""

import time
from collections import Counter
from dataclasses import replace

from common import corpus_of, fresh_project, mboshi_ids, options, write_table

import unwritten
from unwritten.scoring.characters import error_rates


def main() -> None:
    given = options(__doc__, ["first_200", "train", "speaker"]).parse_args()
    corpus, test = corpus_of(given.data, "mboshi"), mboshi_ids(given.data, "part", "test")
    second = Counter(u.speaker for u in corpus.utterances).most_common(2)[1][0]
    unheard = {u.id for u in corpus.utterances if u.speaker == second}
    few = mboshi_ids(given.data, "first_200")
    splits = {
        "first_200": (few, test),
        "train": (mboshi_ids(given.data, "part", "train"), test),
        "speaker": (few - unheard, test & unheard),
    }
    for name in given.parts:
        written, withheld = splits[name]
        rows = [
            u if u.id in written else replace(u, transcription=None)
            for u in corpus.utterances
            if u.id in written or u.id in withheld
        ]
        table = write_table(given.scratch / "tables" / f"transcribe-{name}.tsv", [corpus], rows)
        work, started = fresh_project(given.scratch / "transcribe"), time.perf_counter()
        done = unwritten.transcribe(table, work)
        print(f"{name}: {len(written)} to learn from, {time.perf_counter() - started:.0f} s")
        words = Counter(w for u in rows if u.transcription for w in u.transcription.split())
        guess = " ".join(word for word, _ in words.most_common(words.total() // len(written)))
        testing = [u for u in corpus.utterances if u.id in withheld]
        for label, pairs in {
            "drafts": [(done.drafts.get(u.id, ""), u.transcription) for u in testing],
            "second speaker": [
                (done.drafts.get(u.id, ""), u.transcription) for u in testing if u.id in unheard
            ],
            "commonest words": [(guess, u.transcription) for u in testing],
        }.items():
            print(f"  {label:16} {error_rates(pairs, corpus.orthography)}")
        print(f"  its own estimate {done.held_out}", flush=True)


if __name__ == "__main__":
    main()
