-- Version 1. Each later version is a file beside this one, of what it changes.
-- Text columns named `data` hold a dataclass of unwritten.corpus as JSON.

CREATE TABLE facts (name TEXT PRIMARY KEY, data TEXT NOT NULL);

CREATE TABLE recordings (id TEXT PRIMARY KEY, data TEXT NOT NULL);

CREATE TABLE utterances (
    id TEXT PRIMARY KEY,
    recording TEXT NOT NULL REFERENCES recordings ON DELETE CASCADE,
    data TEXT NOT NULL
);
CREATE INDEX utterances_by_recording ON utterances (recording);

-- One run of one method.
CREATE TABLE results (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    tier TEXT NOT NULL,
    method TEXT NOT NULL,
    settings TEXT NOT NULL,
    seed INTEGER NOT NULL,
    version TEXT NOT NULL,
    created TEXT NOT NULL
);

CREATE TABLE result_inputs (
    result INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
    input INTEGER NOT NULL REFERENCES results
);

-- Which result a recording's tier comes from, and the audio that it was made from.
CREATE TABLE coverage (
    recording TEXT NOT NULL REFERENCES recordings ON DELETE CASCADE,
    tier TEXT NOT NULL,
    result INTEGER NOT NULL REFERENCES results,
    fingerprint TEXT,
    stale INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (recording, tier)
);

CREATE TABLE spans (
    recording TEXT NOT NULL,
    tier TEXT NOT NULL,
    utterance TEXT NOT NULL,
    start REAL NOT NULL,
    end REAL NOT NULL,
    label TEXT NOT NULL,
    confidence REAL,
    FOREIGN KEY (recording, tier) REFERENCES coverage ON DELETE CASCADE
);
CREATE INDEX spans_by_recording ON spans (recording, tier);

CREATE TABLE entries (id TEXT PRIMARY KEY, data TEXT NOT NULL);

CREATE TABLE models (name TEXT PRIMARY KEY, data BLOB NOT NULL);
