BEGIN TRANSACTION;
CREATE TABLE actions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    who TEXT NOT NULL,
    created TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "actions" VALUES(1,'entry','fixture','2027-01-04T15:38:48+00:00',0);
CREATE TABLE corrections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    action INTEGER NOT NULL REFERENCES actions,
    place TEXT NOT NULL,
    change TEXT NOT NULL
);
INSERT INTO "corrections" VALUES(1,1,'{"sound":"495939e775695820f4cb3f050a7ec1bc","channel":null,"recording":"Amara_story.wav","path":"ROOT/corpus/Amara_story.wav","utterance":[0.5,1.7],"speaker":"Amara","start":0.5,"end":0.9}','{"type":"Decided","entry":"w1","cluster":"w1","owner":"w1","field":"status","value":"accepted","language":""}');
INSERT INTO "corrections" VALUES(2,1,'{"sound":"495939e775695820f4cb3f050a7ec1bc","channel":null,"recording":"Amara_story.wav","path":"ROOT/corpus/Amara_story.wav","utterance":[1.4,2.6],"speaker":"Boko Ndé","start":1.4,"end":1.8}','{"type":"Decided","entry":"w1","cluster":"w1","owner":"w1","field":"status","value":"accepted","language":""}');
INSERT INTO "corrections" VALUES(3,1,'{"sound":"495939e775695820f4cb3f050a7ec1bc","channel":null,"recording":"Amara_story.wav","path":"ROOT/corpus/Amara_story.wav","utterance":[3.0,3.9],"speaker":"Amara","start":3.0,"end":3.3}','{"type":"Decided","entry":"w1","cluster":"w1","owner":"w1","field":"status","value":"accepted","language":""}');
INSERT INTO "corrections" VALUES(4,1,'{"sound":"5108c93b4c462ecd8cdb69597c4985ae","channel":null,"recording":"market/day.wav","path":"ROOT/corpus/market/day.wav","utterance":[0.2,1.4],"speaker":null,"start":0.2,"end":0.6}','{"type":"Decided","entry":"w1","cluster":"w1","owner":"w1","field":"status","value":"accepted","language":""}');
INSERT INTO "corrections" VALUES(5,1,'{"sound":"495939e775695820f4cb3f050a7ec1bc","channel":null,"recording":"Amara_story.wav","path":"ROOT/corpus/Amara_story.wav","utterance":[0.5,1.7],"speaker":"Amara","start":0.5,"end":0.9}','{"type":"Decided","entry":"w1","cluster":"w1","owner":"w1","field":"spelling","value":"mbwá","language":""}');
INSERT INTO "corrections" VALUES(6,1,'{"sound":"495939e775695820f4cb3f050a7ec1bc","channel":null,"recording":"Amara_story.wav","path":"ROOT/corpus/Amara_story.wav","utterance":[1.4,2.6],"speaker":"Boko Ndé","start":1.4,"end":1.8}','{"type":"Decided","entry":"w1","cluster":"w1","owner":"w1","field":"spelling","value":"mbwá","language":""}');
INSERT INTO "corrections" VALUES(7,1,'{"sound":"495939e775695820f4cb3f050a7ec1bc","channel":null,"recording":"Amara_story.wav","path":"ROOT/corpus/Amara_story.wav","utterance":[3.0,3.9],"speaker":"Amara","start":3.0,"end":3.3}','{"type":"Decided","entry":"w1","cluster":"w1","owner":"w1","field":"spelling","value":"mbwá","language":""}');
INSERT INTO "corrections" VALUES(8,1,'{"sound":"5108c93b4c462ecd8cdb69597c4985ae","channel":null,"recording":"market/day.wav","path":"ROOT/corpus/market/day.wav","utterance":[0.2,1.4],"speaker":null,"start":0.2,"end":0.6}','{"type":"Decided","entry":"w1","cluster":"w1","owner":"w1","field":"spelling","value":"mbwá","language":""}');
INSERT INTO "corrections" VALUES(9,1,'{"sound":"5108c93b4c462ecd8cdb69597c4985ae","channel":null,"recording":"market/day.wav","path":"ROOT/corpus/market/day.wav","utterance":[0.2,1.4],"speaker":null,"start":0.2,"end":0.6}','{"type":"Said","entry":"w1","cluster":"w1","owner":"w1"}');
INSERT INTO "corrections" VALUES(10,1,'{"sound":"495939e775695820f4cb3f050a7ec1bc","channel":null,"recording":"Amara_story.wav","path":"ROOT/corpus/Amara_story.wav","utterance":[0.5,1.7],"speaker":"Amara","start":0.5,"end":0.9}','{"type":"Decided","entry":"w1","cluster":"w1","owner":"w1","field":"","value":"","language":""}');
INSERT INTO "corrections" VALUES(11,1,'{"sound":"495939e775695820f4cb3f050a7ec1bc","channel":null,"recording":"Amara_story.wav","path":"ROOT/corpus/Amara_story.wav","utterance":[1.4,2.6],"speaker":"Boko Ndé","start":1.4,"end":1.8}','{"type":"Decided","entry":"w1","cluster":"w1","owner":"w1","field":"","value":"","language":""}');
INSERT INTO "corrections" VALUES(12,1,'{"sound":"495939e775695820f4cb3f050a7ec1bc","channel":null,"recording":"Amara_story.wav","path":"ROOT/corpus/Amara_story.wav","utterance":[3.0,3.9],"speaker":"Amara","start":3.0,"end":3.3}','{"type":"Decided","entry":"w1","cluster":"w1","owner":"w1","field":"","value":"","language":""}');
INSERT INTO "corrections" VALUES(13,1,'{"sound":"5108c93b4c462ecd8cdb69597c4985ae","channel":null,"recording":"market/day.wav","path":"ROOT/corpus/market/day.wav","utterance":[0.2,1.4],"speaker":null,"start":0.2,"end":0.6}','{"type":"Decided","entry":"w1","cluster":"w1","owner":"w1","field":"","value":"","language":""}');
INSERT INTO "corrections" VALUES(14,1,'{"sound":"5108c93b4c462ecd8cdb69597c4985ae","channel":null,"recording":"market/day.wav","path":"ROOT/corpus/market/day.wav","utterance":[0.2,1.4],"speaker":null,"start":0.6,"end":1.0}','{"type":"NotSaid","entry":"w2"}');
INSERT INTO "corrections" VALUES(15,1,'{"sound":"495939e775695820f4cb3f050a7ec1bc","channel":null,"recording":"Amara_story.wav","path":"ROOT/corpus/Amara_story.wav","utterance":[0.5,1.7],"speaker":"Amara","start":0.9,"end":1.3}','{"type":"Decided","entry":"w2","cluster":"w2","owner":"w2","field":"","value":"","language":""}');
INSERT INTO "corrections" VALUES(16,1,'{"sound":"495939e775695820f4cb3f050a7ec1bc","channel":null,"recording":"Amara_story.wav","path":"ROOT/corpus/Amara_story.wav","utterance":[1.4,2.6],"speaker":"Boko Ndé","start":1.8,"end":2.2}','{"type":"Decided","entry":"w2","cluster":"w2","owner":"w2","field":"","value":"","language":""}');
INSERT INTO "corrections" VALUES(17,1,'{"sound":"495939e775695820f4cb3f050a7ec1bc","channel":null,"recording":"Amara_story.wav","path":"ROOT/corpus/Amara_story.wav","utterance":[3.0,3.9],"speaker":"Amara","start":3.3,"end":3.6}','{"type":"Decided","entry":"w2","cluster":"w2","owner":"w2","field":"","value":"","language":""}');
INSERT INTO "corrections" VALUES(18,1,'{"sound":"5108c93b4c462ecd8cdb69597c4985ae","channel":null,"recording":"market/day.wav","path":"ROOT/corpus/market/day.wav","utterance":[0.2,1.4],"speaker":null,"start":0.6,"end":1.0}','{"type":"Decided","entry":"w2","cluster":"w2","owner":"w2","field":"","value":"","language":""}');
INSERT INTO "corrections" VALUES(19,1,'{"sound":"495939e775695820f4cb3f050a7ec1bc","channel":null,"recording":"Amara_story.wav","path":"ROOT/corpus/Amara_story.wav","utterance":[0.5,1.7],"speaker":"Amara","start":0.9,"end":0.95}','{"type":"Edge","tier":"words","time":0.95,"was":0.9}');
INSERT INTO "corrections" VALUES(20,1,'{"sound":"495939e775695820f4cb3f050a7ec1bc","channel":null,"recording":"Amara_story.wav","path":"ROOT/corpus/Amara_story.wav","utterance":[1.4,2.6],"speaker":"Boko Ndé","start":1.4,"end":2.6}','{"type":"Text","language":null,"text":"ngá","was":0}');
INSERT INTO "corrections" VALUES(21,1,'{"sound":"495939e775695820f4cb3f050a7ec1bc","channel":null,"recording":"Amara_story.wav","path":"ROOT/corpus/Amara_story.wav","utterance":[3.0,3.9],"speaker":"Amara","start":3.0,"end":3.15}','{"type":"Mark","tier":"units","label":"u9"}');
INSERT INTO "corrections" VALUES(22,1,'{"sound":"495939e775695820f4cb3f050a7ec1bc","channel":null,"recording":"Amara_story.wav","path":"ROOT/corpus/Amara_story.wav","utterance":[3.0,3.9],"speaker":"Amara","start":3.15,"end":3.3}','{"type":"Blank","tier":"units"}');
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
INSERT INTO "entries" VALUES('w1','{"id":"w1","form":"u1 u2","count":4,"speakers":2,"confidence":0.9,"examples":[{"utterance":"s1","start":0.5,"end":0.9},{"utterance":"s2","start":1.4,"end":1.8},{"utterance":"s3","start":3.0,"end":3.3},{"utterance":"m1","start":0.2,"end":0.6}],"glosses":[{"language":"fr","text":"chien","confidence":0.5,"typed":false},{"language":"fr","text":"=le","confidence":0.25,"typed":false},{"language":"en","text":"dog","confidence":0.4,"typed":false}],"spelling":"","typed_spelling":"","status":"guess","confirmed":0}');
INSERT INTO "entries" VALUES('w2','{"id":"w2","form":"u3 u4","count":4,"speakers":0,"confidence":0.6,"examples":[{"utterance":"s1","start":0.9,"end":1.3},{"utterance":"s2","start":1.8,"end":2.2},{"utterance":"s3","start":3.3,"end":3.6},{"utterance":"m1","start":0.6,"end":1.0}],"glosses":[],"spelling":"","typed_spelling":"","status":"guess","confirmed":0}');
CREATE TABLE exported (
    stamp TEXT NOT NULL,
    place TEXT NOT NULL,
    data BLOB NOT NULL
);
INSERT INTO "exported" VALUES('v1 0eddc832eb97b928 18a88c6c0d8c6300 22dd35a6668e5ffa 547b8a4561a620d6 59761f553e5a7319 703f0e8d00bd555d 71b8a830a8c4c6ba 8aa4b7bfafb6e271 916c007c26db206d a4d866636048c461 b036f1542298cf75 c0a7a507eb827b11 c89f53502b9cf23a e420e5f45296ef91','{"sound":"495939e775695820f4cb3f050a7ec1bc","channel":null,"recording":"Amara_story.wav","path":"ROOT/corpus/Amara_story.wav","utterance":[0.5,1.7],"speaker":"Amara","start":0.5,"end":1.7}',X'78019B749A010ADA37971425E615271765169464E6E73938E62616254E5A8B223871F269FB0710F5A7ED7F1B83C1B9BB9F2EDCD90256969308D2199F5604D5BC0E5514ABEED623BDD77795E69517659694A4E6E9960249A03392538BA1666CC12687D52411518B0FDB10AA8B0B52539333A0A66C4017C76A42D7EF87DFB7225496E66596C09CB11E4D781A72483C4B0383734EFEF3CB80E250EE69FB376740E0ECB9DB6EE7CE00C5A1DCD3F61F6782C0AC736B1CFF4501C5A1DCD3F65FA0EA8D54B37F02C5A1DCD3F63F20417ECE55293A1F280EE52262E08E36D755247797E717A5607137587832503F3C06DF41DD5D50F9F70B501CCA855B7CEE65C11A3F6477C0627C5EF99C1BDB1101929E935F5C0C8FB08D181228610DB35378095B1D00273E1F9D');
INSERT INTO "exported" VALUES('v1 0eddc832eb97b928 18a88c6c0d8c6300 22dd35a6668e5ffa 547b8a4561a620d6 59761f553e5a7319 703f0e8d00bd555d 71b8a830a8c4c6ba 8aa4b7bfafb6e271 916c007c26db206d a4d866636048c461 b036f1542298cf75 c0a7a507eb827b11 c89f53502b9cf23a e420e5f45296ef91','{"sound":"495939e775695820f4cb3f050a7ec1bc","channel":null,"recording":"Amara_story.wav","path":"ROOT/corpus/Amara_story.wav","utterance":[1.4,2.6],"speaker":"Boko Ndé","start":1.4,"end":2.6}',X'78019B749A010ADAB7971425E615271765169464E6E73938E567E72BF8A51C5E39692D8AC4C4C9A7EDBFA581C1690796332070F6DC37E5A9553BC0CA721241BAE3D38A900C58872A83D504FBF713EFEC2BCD2B2FCA2C2949CDD32D059240E724A7162399B3059B3C56D37A6532BD7621541717A4A626672099B4015D0EAB295DBF1F7EDF8950599A975982EC9CF56852D39042C6FEE74C109875CEC97F7E19501CCA3D6DFF071A62B7DDCE9D018A43B9A71DA0B1706E8DE3BFA8C970EE690746A83946AAD93F81E250EE690766633038E7AA149D0F148772113172479BEB2A92DBCBF38B5270B81D2C3519D9ED30371654FEFD82EC46985B5E16ACF143760B2C1530087356EF46044A7A4E7E71314A046EC490440E7758609C135EC256070043A643BD');
INSERT INTO "exported" VALUES('v1 0eddc832eb97b928 18a88c6c0d8c6300 22dd35a6668e5ffa 547b8a4561a620d6 59761f553e5a7319 703f0e8d00bd555d 71b8a830a8c4c6ba 8aa4b7bfafb6e271 916c007c26db206d a4d866636048c461 b036f1542298cf75 c0a7a507eb827b11 c89f53502b9cf23a e420e5f45296ef91','{"sound":"495939e775695820f4cb3f050a7ec1bc","channel":null,"recording":"Amara_story.wav","path":"ROOT/corpus/Amara_story.wav","utterance":[3.0,3.9],"speaker":"Amara","start":3.0,"end":3.9}',X'78019B749A010ADA37971425E615271765169464E6E73938E62616254E5A8B223871F269070E88FAD30EFCC66070EEBEB17AF416B0B29C4490CEF8B422A8E675A8A258755FADAA2ADE559A575E945952929AA75B0A2481CE484E2D869AB1059B1C56937E4947DED986505D5C909A9A9C01356503BA385613BA7E3FFCBE15A1B2342FB304E68CF568C253914382131A123E53C45D80E25C696070DA817B2608CC3AB7C6F15F14501CCA3DEDC0730604CE9E3352CDFE091487724F3BF04182F69CAB52743E501CCA4584F41D6DAEAB48EE2BCF2F4AC1E23EB0F064A07E784C411D74AEA0F2EF17A038DC7D508BCFBD2C58E387EC0E58CC968B58BEDD8EF0787A4E7E71313C62366248A08429CC4EE1256C7500FA73F324');
INSERT INTO "exported" VALUES('v1 023c4d01c4b712e5 06d72fa57ac3877f 5e1b8e399552393b b674f984d69a1693 c5d38fb8fe4cce14','{"sound":"5108c93b4c462ecd8cdb69597c4985ae","channel":null,"recording":"market/day.wav","path":"ROOT/corpus/market/day.wav","utterance":[0.2,1.4],"speaker":null,"start":0.2,"end":1.4}',X'78019B749A010A5AB794E69517659694A4E6E99602C9A2C4BCE4D4E2495845274E3E6D7F722608CC3A6DFF2D0D0CCE1D0861D7DF8030A3B8203535396312860856BD5DBF1F7E5F8FD05B9A9759523C095D601AB2AD3721D69F73F29F5F061487724FDB3F36068373B7DDCE9D018A43B9A7ED5F42D5AF71FC17051487724FDB7F8078FF9C916AF64FA038947BDAFE33D41C57A5E87CA038948BF0ED1D6DAEAB480E2CCF2F4A41713158603250273C9C602E2BA8FCFB05280E7719CC052929873620BB0016AEEF6433C23722C2263D27BFB8181831984228210BB34D78095B1D000224DD20');
CREATE TABLE facts (name TEXT PRIMARY KEY, data TEXT NOT NULL);
INSERT INTO "facts" VALUES('uuid','"77b8f564-d7d2-495f-86f8-b5027821868e"');
INSERT INTO "facts" VALUES('corpus','{"path":"ROOT/corpus","recordings":[],"utterances":[],"problems":[{"file":"utterances.tsv","message":"2 utterances overlap others, so train no model","place":"row 2"}],"language":"und","known_words":[],"withheld":[],"renditions":[],"orthography":{"multigraphs":[],"letters":[],"tone_marks":["á"],"tone_bearers":[],"apostrophe":"letter","case_sensitive":false,"ipa":[]}}');
INSERT INTO "facts" VALUES('export textgrid ROOT/out','{"ROOT/out/Amara_story.TextGrid":"e423883b63a75414401aaa2c47ef27039c91c36e76509a858aad2fc522de52f4","ROOT/out/market/day.TextGrid":"de816da4b0db4530b8e3e1ac8e749b3b7d0a67f25a0a7fd32d79df70213cd894"}');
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
INSERT INTO "results" VALUES(1,'speech','made-up','{}',0,'0.1.0','2027-01-04T15:38:48+00:00');
INSERT INTO "results" VALUES(2,'units','made-up','{}',0,'0.1.0','2027-01-04T15:38:48+00:00');
INSERT INTO "results" VALUES(3,'words','made-up','{}',0,'0.1.0','2027-01-04T15:38:48+00:00');
INSERT INTO "results" VALUES(4,'glosses','made-up','{}',0,'0.1.0','2027-01-04T15:38:48+00:00');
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
CREATE INDEX corrections_by_action ON corrections (action);
CREATE INDEX exported_by_stamp ON exported (stamp);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('results',4);
INSERT INTO "sqlite_sequence" VALUES('actions',1);
INSERT INTO "sqlite_sequence" VALUES('corrections',22);
COMMIT;
PRAGMA user_version = 2;
