BEGIN TRANSACTION;
CREATE TABLE coverage (
    recording TEXT NOT NULL REFERENCES recordings ON DELETE CASCADE,
    tier TEXT NOT NULL,
    result INTEGER NOT NULL REFERENCES results,
    fingerprint TEXT,
    stale INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (recording, tier)
);
INSERT INTO "coverage" VALUES('Amara_story.wav','speech',1,'495939e775695820f4cb3f050a7ec1bc',0);
INSERT INTO "coverage" VALUES('market/day.wav','speech',1,'5108c93b4c462ecd8cdb69597c4985ae',0);
INSERT INTO "coverage" VALUES('Amara_story.wav','units',2,'495939e775695820f4cb3f050a7ec1bc',0);
INSERT INTO "coverage" VALUES('market/day.wav','units',2,'5108c93b4c462ecd8cdb69597c4985ae',0);
INSERT INTO "coverage" VALUES('Amara_story.wav','words',3,'495939e775695820f4cb3f050a7ec1bc',0);
INSERT INTO "coverage" VALUES('market/day.wav','words',3,'5108c93b4c462ecd8cdb69597c4985ae',0);
INSERT INTO "coverage" VALUES('Amara_story.wav','glosses',4,'495939e775695820f4cb3f050a7ec1bc',0);
INSERT INTO "coverage" VALUES('market/day.wav','glosses',4,'5108c93b4c462ecd8cdb69597c4985ae',0);
CREATE TABLE entries (id TEXT PRIMARY KEY, data TEXT NOT NULL);
INSERT INTO "entries" VALUES('w1','{"id":"w1","form":"u1 u2","count":4,"speakers":2,"confidence":0.9,"examples":[{"utterance":"s1","start":0.5,"end":0.9},{"utterance":"s2","start":1.4,"end":1.8},{"utterance":"s3","start":3.0,"end":3.3},{"utterance":"m1","start":0.2,"end":0.6}],"glosses":[{"language":"fr","text":"chien","confidence":0.5},{"language":"fr","text":"=le","confidence":0.25},{"language":"en","text":"dog","confidence":0.4}]}');
INSERT INTO "entries" VALUES('w2','{"id":"w2","form":"u3 u4","count":4,"speakers":0,"confidence":0.6,"examples":[{"utterance":"s1","start":0.9,"end":1.3},{"utterance":"s2","start":1.8,"end":2.2},{"utterance":"s3","start":3.3,"end":3.6},{"utterance":"m1","start":0.6,"end":1.0}],"glosses":[]}');
CREATE TABLE facts (name TEXT PRIMARY KEY, data TEXT NOT NULL);
INSERT INTO "facts" VALUES('uuid','"7d3b3061-54d4-4bf5-a802-55a3ae10b191"');
INSERT INTO "facts" VALUES('corpus','{"path":"ROOT/corpus","recordings":[],"utterances":[],"problems":[{"file":"utterances.tsv","message":"2 utterances overlap others, so train no model","place":"row 2"}],"language":"und","known_words":[],"withheld":[],"renditions":[],"orthography":{"multigraphs":[],"letters":[],"tone_marks":["á"],"tone_bearers":[],"apostrophe":"letter","case_sensitive":false,"ipa":[]}}');
CREATE TABLE models (name TEXT PRIMARY KEY, data BLOB NOT NULL);
INSERT INTO "models" VALUES('pronunciations',X'81A5636869656E919292A3632E31A092A3692E31A0');
CREATE TABLE recordings (id TEXT PRIMARY KEY, data TEXT NOT NULL);
INSERT INTO "recordings" VALUES('Amara_story.wav','{"id":"Amara_story.wav","path":"ROOT/corpus/Amara_story.wav","channel":null,"speaker":null,"sources":[],"excluded":[],"fill_gaps":false,"duration":4.0,"fingerprint":"495939e775695820f4cb3f050a7ec1bc","role":"speech"}');
INSERT INTO "recordings" VALUES('market/day.wav','{"id":"market/day.wav","path":"ROOT/corpus/market/day.wav","channel":null,"speaker":null,"sources":[],"excluded":[],"fill_gaps":false,"duration":2.0,"fingerprint":"5108c93b4c462ecd8cdb69597c4985ae","role":"speech"}');
CREATE TABLE result_inputs (
    result INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
    input INTEGER NOT NULL REFERENCES results
);
INSERT INTO "result_inputs" VALUES(2,1);
INSERT INTO "result_inputs" VALUES(3,2);
INSERT INTO "result_inputs" VALUES(4,3);
CREATE TABLE results (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    tier TEXT NOT NULL,
    method TEXT NOT NULL,
    settings TEXT NOT NULL,
    seed INTEGER NOT NULL,
    version TEXT NOT NULL,
    created TEXT NOT NULL
);
INSERT INTO "results" VALUES(1,'speech','made-up','{}',0,'0.1.0','2027-01-04T15:07:48+00:00');
INSERT INTO "results" VALUES(2,'units','made-up','{}',0,'0.1.0','2027-01-04T15:07:48+00:00');
INSERT INTO "results" VALUES(3,'words','made-up','{}',0,'0.1.0','2027-01-04T15:07:48+00:00');
INSERT INTO "results" VALUES(4,'glosses','made-up','{}',0,'0.1.0','2027-01-04T15:07:48+00:00');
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
INSERT INTO "spans" VALUES('Amara_story.wav','speech','s1',0.5,1.7,'speech',NULL);
INSERT INTO "spans" VALUES('Amara_story.wav','speech','s2',1.4,2.6,'speech',NULL);
INSERT INTO "spans" VALUES('Amara_story.wav','speech','s3',3.0,3.9,'speech',NULL);
INSERT INTO "spans" VALUES('market/day.wav','speech','m1',0.2,1.4,'speech',NULL);
INSERT INTO "spans" VALUES('Amara_story.wav','units','s1',0.5,0.7,'u1',NULL);
INSERT INTO "spans" VALUES('Amara_story.wav','units','s1',0.7,0.9,'u2',NULL);
INSERT INTO "spans" VALUES('Amara_story.wav','units','s1',0.9,1.1,'u3',NULL);
INSERT INTO "spans" VALUES('Amara_story.wav','units','s1',1.1,1.3,'u4',NULL);
INSERT INTO "spans" VALUES('Amara_story.wav','units','s1',1.3,1.5,'u5',NULL);
INSERT INTO "spans" VALUES('Amara_story.wav','units','s1',1.5,1.7,'u6',NULL);
INSERT INTO "spans" VALUES('Amara_story.wav','units','s2',1.4,1.6,'u1',NULL);
INSERT INTO "spans" VALUES('Amara_story.wav','units','s2',1.6,1.8,'u2',NULL);
INSERT INTO "spans" VALUES('Amara_story.wav','units','s2',1.8,2.0,'u3',NULL);
INSERT INTO "spans" VALUES('Amara_story.wav','units','s2',2.0,2.2,'u4',NULL);
INSERT INTO "spans" VALUES('Amara_story.wav','units','s2',2.2,2.4,'u5',NULL);
INSERT INTO "spans" VALUES('Amara_story.wav','units','s2',2.4,2.6,'u6',NULL);
INSERT INTO "spans" VALUES('Amara_story.wav','units','s3',3.0,3.15,'u1',NULL);
INSERT INTO "spans" VALUES('Amara_story.wav','units','s3',3.15,3.3,'u2',NULL);
INSERT INTO "spans" VALUES('Amara_story.wav','units','s3',3.3,3.45,'u3',NULL);
INSERT INTO "spans" VALUES('Amara_story.wav','units','s3',3.45,3.6,'u4',NULL);
INSERT INTO "spans" VALUES('Amara_story.wav','units','s3',3.6,3.75,'u5',NULL);
INSERT INTO "spans" VALUES('Amara_story.wav','units','s3',3.75,3.9,'u6',NULL);
INSERT INTO "spans" VALUES('market/day.wav','units','m1',0.2,0.4,'u1',NULL);
INSERT INTO "spans" VALUES('market/day.wav','units','m1',0.4,0.6,'u2',NULL);
INSERT INTO "spans" VALUES('market/day.wav','units','m1',0.6,0.8,'u3',NULL);
INSERT INTO "spans" VALUES('market/day.wav','units','m1',0.8,1.0,'u4',NULL);
INSERT INTO "spans" VALUES('market/day.wav','units','m1',1.0,1.2,'u5',NULL);
INSERT INTO "spans" VALUES('market/day.wav','units','m1',1.2,1.4,'u6',NULL);
INSERT INTO "spans" VALUES('Amara_story.wav','words','s1',0.5,0.9,'w1',0.75);
INSERT INTO "spans" VALUES('Amara_story.wav','words','s1',0.9,1.3,'w2',0.75);
INSERT INTO "spans" VALUES('Amara_story.wav','words','s1',1.3,1.7,'w3',0.75);
INSERT INTO "spans" VALUES('Amara_story.wav','words','s2',1.4,1.8,'w1',0.75);
INSERT INTO "spans" VALUES('Amara_story.wav','words','s2',1.8,2.2,'w2',0.75);
INSERT INTO "spans" VALUES('Amara_story.wav','words','s2',2.2,2.6,'w4',0.75);
INSERT INTO "spans" VALUES('Amara_story.wav','words','s3',3.0,3.3,'w1',0.75);
INSERT INTO "spans" VALUES('Amara_story.wav','words','s3',3.3,3.6,'w2',0.75);
INSERT INTO "spans" VALUES('Amara_story.wav','words','s3',3.6,3.9,'w5',0.75);
INSERT INTO "spans" VALUES('market/day.wav','words','m1',0.2,0.6,'w1',0.75);
INSERT INTO "spans" VALUES('market/day.wav','words','m1',0.6,1.0,'w2',0.75);
INSERT INTO "spans" VALUES('market/day.wav','words','m1',1.0,1.4,'w6',0.75);
INSERT INTO "spans" VALUES('Amara_story.wav','glosses','s1',0.5,0.9,'chien',0.5);
INSERT INTO "spans" VALUES('Amara_story.wav','glosses','s2',1.4,1.8,'chien',0.5);
INSERT INTO "spans" VALUES('Amara_story.wav','glosses','s3',3.0,3.3,'chien',0.5);
INSERT INTO "spans" VALUES('market/day.wav','glosses','m1',0.2,0.6,'chien',0.5);
CREATE TABLE utterances (
    id TEXT PRIMARY KEY,
    recording TEXT NOT NULL REFERENCES recordings ON DELETE CASCADE,
    data TEXT NOT NULL
);
INSERT INTO "utterances" VALUES('s1','Amara_story.wav','{"id":"s1","recording":"Amara_story.wav","start":0.5,"end":1.7,"speaker":"Amara","transcription":"mbá ngá, l''obia!","translations":{"fr":"le chien d''Amara"},"overlapped":true}');
INSERT INTO "utterances" VALUES('s2','Amara_story.wav','{"id":"s2","recording":"Amara_story.wav","start":1.4,"end":2.6,"speaker":"Boko Ndé","transcription":null,"translations":{"fr":"=1+1 chien"},"overlapped":true}');
INSERT INTO "utterances" VALUES('s3','Amara_story.wav','{"id":"s3","recording":"Amara_story.wav","start":3.0,"end":3.9,"speaker":"Amara","transcription":"secreto","translations":{"fr":"le trésor caché"},"overlapped":false}');
INSERT INTO "utterances" VALUES('m1','market/day.wav','{"id":"m1","recording":"market/day.wav","start":0.2,"end":1.4,"speaker":null,"transcription":null,"translations":{},"overlapped":false}');
CREATE INDEX utterances_by_recording ON utterances (recording);
CREATE INDEX spans_by_recording ON spans (recording, tier);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('results',4);
COMMIT;
PRAGMA user_version = 1;
