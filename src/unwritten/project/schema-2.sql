-- What version 2 adds to schema.sql: people's corrections. No key ties them to a recording or a
-- result, so no rerun can take them along. A `place` is an unwritten.corpus.corrections.Place.

-- One thing that a person did, which is undone as a whole.
CREATE TABLE actions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    who TEXT NOT NULL,
    created TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE corrections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    action INTEGER NOT NULL REFERENCES actions,
    place TEXT NOT NULL,
    change TEXT NOT NULL
);
CREATE INDEX corrections_by_action ON corrections (action);

-- An utterance as it was written to the ELAN or Praat file that has this stamp.
CREATE TABLE exported (
    stamp TEXT NOT NULL,
    place TEXT NOT NULL,
    data BLOB NOT NULL
);
CREATE INDEX exported_by_stamp ON exported (stamp);
