BEGIN TRANSACTION;
CREATE TABLE beads (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    rig TEXT NOT NULL,
    title TEXT NOT NULL,
    type TEXT NOT NULL,
    status TEXT NOT NULL,
    priority INTEGER NOT NULL,
    assignee TEXT NOT NULL,
    external_ref TEXT NOT NULL,
    ephemeral BOOLEAN NOT NULL,
    created_by TEXT NOT NULL,
    created_at REAL NOT NULL,
    updated_at REAL NOT NULL,
    closed_at REAL,
    close_reason TEXT NOT NULL,
    description TEXT NOT NULL,
    notes TEXT NOT NULL,
    extra JSON NOT NULL  -- Fields of the beads format that have no column.
);
INSERT INTO "beads" VALUES(1,'mc-v4q','','Member','task','open',2,'','',0,'human',1.79891020458571958542e+09,1.7989102092576885224e+09,NULL,'','','','{}');
INSERT INTO "beads" VALUES(2,'mc-koc','','Batch','convoy','open',2,'','',0,'human',1.79891020494855284695e+09,1.79891020494855284695e+09,NULL,'','','','{}');
INSERT INTO "beads" VALUES(3,'mc-9rk','','Kept','message','open',2,'human','',1,'human',1.7989102053602573872e+09,1.7989102053602573872e+09,NULL,'','A message','','{}');
INSERT INTO "beads" VALUES(4,'mc-gsi','','everything','task','open',2,'','',0,'human',1.79891020591179180143e+09,1.79891020591179180143e+09,NULL,'','','','{}');
INSERT INTO "beads" VALUES(5,'mc-d1l','','first','task','closed',2,'worker-mc-3dd','',0,'human',1.79891020591179180143e+09,1.79891020707099509243e+09,1.79891020707099509243e+09,'','$ bd update $GC_BEAD_ID --set-metadata ''gc.output_json={"items":["x","y"]}''','','{}');
INSERT INTO "beads" VALUES(6,'mc-c6i','','Gate: timer','gate','closed',2,'','',0,'human',1.79891020591179180143e+09,1.79891020898562574385e+09,1.79891020898562574385e+09,'pass','Async gate for step pause','','{}');
INSERT INTO "beads" VALUES(7,'mc-nwh','','Step spec for flaky','spec','open',2,'','',0,'human',1.79891020591179180143e+09,1.79891020591179180143e+09,NULL,'','{"id": "flaky", "title": "flaky", "description": "$ [ $GC_ATTEMPT = 2 ] || exit 75; await go", "metadata": {"gc.scope_ref": "scope", "gc.scope_role": "member", "gc.on_fail": "abort_scope"}, "needs": ["pause"], "retry": {"max_attempts": 2, "on_exhausted": ""}}','','{}');
INSERT INTO "beads" VALUES(8,'mc-7d8','','Step spec for checked','spec','open',2,'','',0,'human',1.79891020591179180143e+09,1.79891020591179180143e+09,NULL,'','{"id": "checked", "title": "checked", "metadata": {"gc.scope_ref": "scope", "gc.scope_role": "member", "gc.on_fail": "abort_scope"}, "needs": ["flaky"], "ralph": {"max_attempts": 2, "check": {"mode": "exec", "path": "verify.sh", "timeout": "60s"}}}','','{}');
INSERT INTO "beads" VALUES(9,'mc-no3','','Gate: human','gate','open',2,'','',0,'human',1.79891020591179180143e+09,1.79891020591179180143e+09,NULL,'','Async gate for step ship','','{}');
INSERT INTO "beads" VALUES(10,'mc-bzo','','Expand fanout for first','task','closed',2,'','',0,'human',1.79891020591179180143e+09,1.79891020790662598612e+09,1.79891020790662598612e+09,'pass','','','{}');
INSERT INTO "beads" VALUES(11,'mc-5he','','pause','task','closed',2,'worker-mc-1j7','',0,'human',1.79891020591179180143e+09,1.79891020912020540233e+09,1.79891020912020540233e+09,'','','','{}');
INSERT INTO "beads" VALUES(12,'mc-k84','','flaky','task','closed',2,'worker-mc-36m','',0,'human',1.79891020591179180143e+09,1.79891020981586647036e+09,1.79891020981586647036e+09,'exit status 75','$ [ $GC_ATTEMPT = 2 ] || exit 75; await go','','{}');
INSERT INTO "beads" VALUES(13,'mc-r9r','','flaky','task','open',2,'','',0,'human',1.79891020591179180143e+09,1.79891020993419408803e+09,NULL,'','$ [ $GC_ATTEMPT = 2 ] || exit 75; await go','','{}');
INSERT INTO "beads" VALUES(14,'mc-ilj','','Finalize scope for flaky','task','open',2,'','',0,'human',1.79891020591179180143e+09,1.79891020591179180143e+09,NULL,'','','','{}');
INSERT INTO "beads" VALUES(15,'mc-7cs','','checked','task','open',2,'','',0,'human',1.79891020591179180143e+09,1.79891020591179180143e+09,NULL,'','','','{}');
INSERT INTO "beads" VALUES(16,'mc-6vj','','checked','task','open',2,'','',0,'human',1.79891020591179180143e+09,1.79891020591179180143e+09,NULL,'','','','{}');
INSERT INTO "beads" VALUES(17,'mc-bnn','','Finalize scope for checked','task','open',2,'','',0,'human',1.79891020591179180143e+09,1.79891020591179180143e+09,NULL,'','','','{}');
INSERT INTO "beads" VALUES(18,'mc-8rg','','scope','task','open',2,'','',0,'human',1.79891020591179180143e+09,1.79891020591179180143e+09,NULL,'','','','{}');
INSERT INTO "beads" VALUES(19,'mc-9w9','','tidy','task','open',2,'','',0,'human',1.79891020591179180143e+09,1.79891020591179180143e+09,NULL,'','','','{}');
INSERT INTO "beads" VALUES(20,'mc-dnv','','ship','task','open',2,'','',0,'human',1.79891020591179180143e+09,1.79891020591179180143e+09,NULL,'','','','{}');
INSERT INTO "beads" VALUES(21,'mc-pcs','','Finalize workflow','task','open',2,'','',0,'human',1.79891020591179180143e+09,1.79891020591179180143e+09,NULL,'','','','{}');
INSERT INTO "beads" VALUES(22,'mc-3dd','','worker-mc-3dd','session','closed',2,'','',1,'controller',1.79891020638015985489e+09,1.79891020707099509243e+09,1.79891020707099509243e+09,'exited 0','','','{}');
INSERT INTO "beads" VALUES(23,'mc-dqe','','everything.first.item.1.do','task','closed',2,'worker-mc-77e','',0,'controller',1.79891020713269066807e+09,1.79891020732385659218e+09,1.79891020732385659218e+09,'','','','{}');
INSERT INTO "beads" VALUES(24,'mc-jv5','','everything.first.item.2.do','task','closed',2,'worker-mc-m1f','',0,'controller',1.79891020713269066807e+09,1.79891020729802703862e+09,1.79891020729802703862e+09,'','','','{}');
INSERT INTO "beads" VALUES(25,'mc-m1f','','worker-mc-m1f','session','closed',2,'','',1,'controller',1.79891020720147204394e+09,1.79891020729802703862e+09,1.79891020729802703862e+09,'exited 0','','','{}');
INSERT INTO "beads" VALUES(26,'mc-77e','','worker-mc-77e','session','closed',2,'','',1,'controller',1.79891020723214292527e+09,1.79891020732385659218e+09,1.79891020732385659218e+09,'exited 0','','','{}');
INSERT INTO "beads" VALUES(27,'mc-4is','','broken','task','closed',2,'','',0,'human',1.79891020734931087496e+09,1.79891020828582859046e+09,1.79891020828582859046e+09,'bad: exit status 1','','','{}');
INSERT INTO "beads" VALUES(28,'mc-3n1','','bad','task','closed',2,'worker-mc-5kg','',0,'human',1.79891020734931087496e+09,1.7989102082146935463e+09,1.7989102082146935463e+09,'exit status 1','$ exit 1','','{}');
INSERT INTO "beads" VALUES(29,'mc-7n4','','skipped','task','closed',2,'','',0,'human',1.79891020734931087496e+09,1.79891020828582859046e+09,1.79891020828582859046e+09,'bad did not pass','','','{}');
INSERT INTO "beads" VALUES(30,'mc-34r','','Finalize workflow','task','closed',2,'','',0,'human',1.79891020734931087496e+09,1.79891020828582859046e+09,1.79891020828582859046e+09,'bad: exit status 1','','','{}');
INSERT INTO "beads" VALUES(31,'mc-5kg','','worker-mc-5kg','session','closed',2,'','',1,'controller',1.79891020812692499159e+09,1.7989102082146935463e+09,1.7989102082146935463e+09,'exited 1','','','{}');
INSERT INTO "beads" VALUES(32,'mc-1j7','','worker-mc-1j7','session','closed',2,'','',1,'controller',1.79891020903854751585e+09,1.79891020912020540233e+09,1.79891020912020540233e+09,'exited 0','','','{}');
INSERT INTO "beads" VALUES(33,'mc-u5p','','batch','task','open',2,'','',0,'human',1.7989102092576885224e+09,1.7989102092576885224e+09,NULL,'','','','{}');
INSERT INTO "beads" VALUES(34,'mc-tf4','','each','task','open',2,'','',0,'human',1.7989102092576885224e+09,1.79891020987086915974e+09,NULL,'','','','{}');
INSERT INTO "beads" VALUES(35,'mc-g3i','','Finalize workflow','task','open',2,'','',0,'human',1.7989102092576885224e+09,1.7989102092576885224e+09,NULL,'','','','{}');
INSERT INTO "beads" VALUES(36,'mc-36m','','worker-mc-36m','session','closed',2,'','',1,'controller',1.79891020971276783938e+09,1.79891020981586647036e+09,1.79891020981586647036e+09,'exited 75','','','{}');
INSERT INTO "beads" VALUES(37,'mc-830','','flaky','task','open',2,'','',0,'controller',1.79891020993419408803e+09,1.79891021131128954891e+09,NULL,'','$ [ $GC_ATTEMPT = 2 ] || exit 75; await go','','{}');
INSERT INTO "beads" VALUES(38,'mc-yvy','','worker-mc-yvy','session','closed',2,'','',1,'controller',1.79891021006372666358e+09,1.79891021131128954891e+09,1.79891021131128954891e+09,'city stopped','','','{}');
INSERT INTO "beads" VALUES(39,'mc-cvj','','drain unit for mc-v4q','convoy','open',2,'','',0,'controller',1.79891021015500473982e+09,1.79891021015500473982e+09,NULL,'','','','{}');
INSERT INTO "beads" VALUES(40,'mc-tf4.item1','','item','task','open',2,'','',0,'controller',1.79891021015500473982e+09,1.79891021015500473982e+09,NULL,'','','','{}');
INSERT INTO "beads" VALUES(41,'mc-5ou','','work','task','open',2,'','',0,'controller',1.79891021015500473982e+09,1.79891021139743351934e+09,NULL,'','$ await go','','{}');
INSERT INTO "beads" VALUES(42,'mc-297','','Finalize workflow','task','open',2,'','',0,'controller',1.79891021015500473982e+09,1.79891021015500473982e+09,NULL,'','','','{}');
INSERT INTO "beads" VALUES(43,'mc-joc','','worker-mc-joc','session','closed',2,'','',1,'controller',1.79891021026688528055e+09,1.79891021139743351934e+09,1.79891021139743351934e+09,'city stopped','','','{}');
CREATE TABLE claims (
    position INTEGER PRIMARY KEY,
    session TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    step TEXT NOT NULL,
    run TEXT NOT NULL,
    claimed_at REAL NOT NULL,
    -- False while a session has been given a step but has yet to hear of it.
    told BOOLEAN NOT NULL DEFAULT TRUE
);
INSERT INTO "claims" VALUES(1,'mc-3dd','mc-d1l','mc-gsi',1.79891020638015985489e+09,1);
INSERT INTO "claims" VALUES(2,'mc-m1f','mc-jv5','mc-gsi',1.79891020720147204394e+09,1);
INSERT INTO "claims" VALUES(3,'mc-77e','mc-dqe','mc-gsi',1.79891020723214292527e+09,1);
INSERT INTO "claims" VALUES(4,'mc-5kg','mc-3n1','mc-4is',1.79891020812692499159e+09,1);
INSERT INTO "claims" VALUES(5,'mc-1j7','mc-5he','mc-gsi',1.79891020903854751585e+09,1);
INSERT INTO "claims" VALUES(6,'mc-36m','mc-k84','mc-gsi',1.79891020971276783938e+09,1);
INSERT INTO "claims" VALUES(7,'mc-yvy','mc-830','mc-gsi',1.79891021006372666358e+09,1);
INSERT INTO "claims" VALUES(8,'mc-joc','mc-5ou','mc-tf4.item1',1.79891021026688528055e+09,1);
CREATE TABLE comments (
    position INTEGER PRIMARY KEY,
    bead TEXT NOT NULL REFERENCES beads (id) ON DELETE CASCADE,
    comment JSON NOT NULL  -- As the beads format has it.
);
CREATE TABLE deferrals (
    bead TEXT PRIMARY KEY REFERENCES beads (id) ON DELETE CASCADE,
    until REAL NOT NULL
);
CREATE TABLE definitions (
    step TEXT PRIMARY KEY REFERENCES steps (id) ON DELETE CASCADE,
    definition TEXT NOT NULL  -- The recipe's step, as JSON.
);
INSERT INTO "definitions" VALUES('mc-d1l','{"id":"everything.first","name":"first","title":"first","description":"$ bd update $GC_BEAD_ID --set-metadata ''gc.output_json={\"items\":[\"x\",\"y\"]}''","notes":"","type":"task","priority":null,"labels":[],"assignee":"","metadata":{"gc.output_json_required":"true"},"needs":[],"parent":"","control":null,"round_of":"","scope":"","teardown":false,"reads":{},"ref":"first"}');
INSERT INTO "definitions" VALUES('mc-c6i','{"id":"everything.gate-pause","name":"pause","title":"Gate: timer","description":"Async gate for step pause","notes":"","type":"gate","priority":2,"labels":[],"assignee":"","metadata":{},"needs":[],"parent":"everything.pause","control":{"type":"timer","id":"","timeout":"1s","kind":"gate"},"round_of":"","scope":"","teardown":false,"reads":{},"ref":"gate-pause"}');
INSERT INTO "definitions" VALUES('mc-nwh','{"id":"everything.flaky.spec","name":"flaky","title":"Step spec for flaky","description":"{\"id\": \"flaky\", \"title\": \"flaky\", \"description\": \"$ [ $GC_ATTEMPT = 2 ] || exit 75; await go\", \"metadata\": {\"gc.scope_ref\": \"scope\", \"gc.scope_role\": \"member\", \"gc.on_fail\": \"abort_scope\"}, \"needs\": [\"pause\"], \"retry\": {\"max_attempts\": 2, \"on_exhausted\": \"\"}}","notes":"","type":"spec","priority":null,"labels":[],"assignee":"","metadata":{"gc.kind":"spec","gc.spec_for":"flaky","gc.spec_for_ref":"flaky"},"needs":[],"parent":"","control":{"kind":"spec","subject":"everything.flaky"},"round_of":"","scope":"","teardown":false,"reads":{},"ref":"flaky.spec"}');
INSERT INTO "definitions" VALUES('mc-7d8','{"id":"everything.checked.spec","name":"checked","title":"Step spec for checked","description":"{\"id\": \"checked\", \"title\": \"checked\", \"metadata\": {\"gc.scope_ref\": \"scope\", \"gc.scope_role\": \"member\", \"gc.on_fail\": \"abort_scope\"}, \"needs\": [\"flaky\"], \"ralph\": {\"max_attempts\": 2, \"check\": {\"mode\": \"exec\", \"path\": \"verify.sh\", \"timeout\": \"60s\"}}}","notes":"","type":"spec","priority":null,"labels":[],"assignee":"","metadata":{"gc.kind":"spec","gc.spec_for":"checked","gc.spec_for_ref":"checked"},"needs":[],"parent":"","control":{"kind":"spec","subject":"everything.checked"},"round_of":"","scope":"","teardown":false,"reads":{},"ref":"checked.spec"}');
INSERT INTO "definitions" VALUES('mc-no3','{"id":"everything.gate-ship","name":"ship","title":"Gate: human","description":"Async gate for step ship","notes":"","type":"gate","priority":2,"labels":[],"assignee":"","metadata":{},"needs":[],"parent":"everything.ship","control":{"type":"human","id":"","timeout":"","kind":"gate"},"round_of":"","scope":"","teardown":false,"reads":{},"ref":"gate-ship"}');
INSERT INTO "definitions" VALUES('mc-bzo','{"id":"everything.first-fanout","name":"first","title":"Expand fanout for first","description":"","notes":"","type":"task","priority":null,"labels":[],"assignee":"","metadata":{"gc.kind":"fanout","gc.control_for":"first","gc.for_each":"output.items","gc.bond":"bond","gc.fanout_mode":"parallel"},"needs":["everything.first"],"parent":"","control":{"source":"everything.first","for_each":"output.items","bond":"bond","vars":{},"sequential":false,"kind":"fanout","title":"first","description":"$ bd update $GC_BEAD_ID --set-metadata ''gc.output_json={\"items\":[\"x\",\"y\"]}''"},"round_of":"","scope":"","teardown":false,"reads":{},"ref":"first-fanout"}');
INSERT INTO "definitions" VALUES('mc-5he','{"id":"everything.pause","name":"pause","title":"pause","description":"","notes":"","type":"task","priority":null,"labels":[],"assignee":"","metadata":{},"needs":["everything.gate-pause","everything.first","everything.first-fanout"],"parent":"","control":null,"round_of":"","scope":"","teardown":false,"reads":{},"ref":"pause"}');
INSERT INTO "definitions" VALUES('mc-k84','{"id":"everything.flaky.attempt.1","name":"flaky","title":"flaky","description":"$ [ $GC_ATTEMPT = 2 ] || exit 75; await go","notes":"","type":"task","priority":null,"labels":[],"assignee":"","metadata":{"gc.attempt":"1","gc.step_id":"flaky","gc.control_for":"flaky"},"needs":["everything.pause"],"parent":"","control":null,"round_of":"everything.flaky","scope":"","teardown":false,"reads":{},"ref":"flaky.attempt.1"}');
INSERT INTO "definitions" VALUES('mc-r9r','{"id":"everything.flaky","name":"flaky","title":"flaky","description":"$ [ $GC_ATTEMPT = 2 ] || exit 75; await go","notes":"","type":"task","priority":null,"labels":[],"assignee":"","metadata":{"gc.scope_ref":"scope","gc.scope_role":"member","gc.on_fail":"abort_scope","gc.step_id":"flaky","gc.max_attempts":"2","gc.control_epoch":"1","gc.kind":"retry","gc.on_exhausted":"hard_fail"},"needs":["everything.pause","everything.flaky.attempt.1"],"parent":"","control":{"max_attempts":2,"soft_fail":false,"kind":"retry"},"round_of":"","scope":"everything.scope","teardown":false,"reads":{},"ref":"flaky"}');
INSERT INTO "definitions" VALUES('mc-ilj','{"id":"everything.flaky-scope-check","name":"flaky","title":"Finalize scope for flaky","description":"","notes":"","type":"task","priority":null,"labels":[],"assignee":"","metadata":{"gc.scope_ref":"scope","gc.on_fail":"abort_scope","gc.step_id":"flaky","gc.kind":"scope-check","gc.control_for":"flaky","gc.scope_role":"control"},"needs":["everything.flaky"],"parent":"","control":{"kind":"scope-check","subject":"everything.flaky"},"round_of":"","scope":"everything.scope","teardown":false,"reads":{},"ref":"flaky-scope-check"}');
INSERT INTO "definitions" VALUES('mc-7cs','{"id":"everything.checked.iteration.1","name":"checked","title":"checked","description":"","notes":"","type":"task","priority":null,"labels":[],"assignee":"","metadata":{"gc.attempt":"1","gc.step_id":"checked","gc.control_for":"checked","gc.ralph_step_id":"checked","gc.step_ref":"checked.iteration.1"},"needs":["everything.flaky-scope-check"],"parent":"","control":null,"round_of":"everything.checked","scope":"","teardown":false,"reads":{},"ref":"checked.iteration.1"}');
INSERT INTO "definitions" VALUES('mc-6vj','{"id":"everything.checked","name":"checked","title":"checked","description":"","notes":"","type":"task","priority":null,"labels":[],"assignee":"","metadata":{"gc.scope_ref":"scope","gc.scope_role":"member","gc.on_fail":"abort_scope","gc.step_id":"checked","gc.max_attempts":"2","gc.control_epoch":"1","gc.kind":"ralph","gc.check_mode":"exec","gc.check_path":"verify.sh","gc.check_timeout":"60s"},"needs":["everything.flaky-scope-check","everything.checked.iteration.1"],"parent":"","control":{"max_attempts":2,"path":"verify.sh","timeout":"60s","kind":"check"},"round_of":"","scope":"everything.scope","teardown":false,"reads":{},"ref":"checked"}');
INSERT INTO "definitions" VALUES('mc-bnn','{"id":"everything.checked-scope-check","name":"checked","title":"Finalize scope for checked","description":"","notes":"","type":"task","priority":null,"labels":[],"assignee":"","metadata":{"gc.scope_ref":"scope","gc.on_fail":"abort_scope","gc.step_id":"checked","gc.kind":"scope-check","gc.control_for":"checked","gc.scope_role":"control"},"needs":["everything.checked"],"parent":"","control":{"kind":"scope-check","subject":"everything.checked"},"round_of":"","scope":"everything.scope","teardown":false,"reads":{},"ref":"checked-scope-check"}');
INSERT INTO "definitions" VALUES('mc-8rg','{"id":"everything.scope","name":"scope","title":"scope","description":"","notes":"","type":"task","priority":null,"labels":[],"assignee":"","metadata":{"gc.kind":"scope","gc.scope_name":"scope","gc.scope_role":"body"},"needs":["everything.checked-scope-check"],"parent":"","control":{"kind":"scope","subject":""},"round_of":"","scope":"","teardown":false,"reads":{},"ref":"scope"}');
INSERT INTO "definitions" VALUES('mc-9w9','{"id":"everything.tidy","name":"tidy","title":"tidy","description":"","notes":"","type":"task","priority":null,"labels":[],"assignee":"","metadata":{"gc.scope_ref":"scope","gc.scope_role":"teardown","gc.kind":"cleanup"},"needs":["everything.scope"],"parent":"","control":null,"round_of":"","scope":"everything.scope","teardown":true,"reads":{},"ref":"tidy"}');
INSERT INTO "definitions" VALUES('mc-dnv','{"id":"everything.ship","name":"ship","title":"ship","description":"","notes":"","type":"task","priority":null,"labels":[],"assignee":"","metadata":{},"needs":["everything.gate-ship","everything.scope"],"parent":"","control":null,"round_of":"","scope":"","teardown":false,"reads":{},"ref":"ship"}');
INSERT INTO "definitions" VALUES('mc-pcs','{"id":"everything.workflow-finalize","name":"workflow-finalize","title":"Finalize workflow","description":"","notes":"","type":"task","priority":null,"labels":[],"assignee":"","metadata":{"gc.kind":"workflow-finalize"},"needs":["everything.scope","everything.tidy","everything.ship"],"parent":"","control":{"kind":"finalize","subject":""},"round_of":"","scope":"","teardown":false,"reads":{},"ref":"workflow-finalize"}');
INSERT INTO "definitions" VALUES('mc-dqe','{"id":"everything.first.item.1.do","name":"first.item.1.do","title":"everything.first.item.1.do","description":"","notes":"","type":"task","priority":null,"labels":[],"assignee":"","metadata":{},"needs":[],"parent":"","control":null,"round_of":"everything.first-fanout","scope":"","teardown":false,"reads":{},"ref":"everything.first.item.1.do"}');
INSERT INTO "definitions" VALUES('mc-jv5','{"id":"everything.first.item.2.do","name":"first.item.2.do","title":"everything.first.item.2.do","description":"","notes":"","type":"task","priority":null,"labels":[],"assignee":"","metadata":{},"needs":[],"parent":"","control":null,"round_of":"everything.first-fanout","scope":"","teardown":false,"reads":{},"ref":"everything.first.item.2.do"}');
INSERT INTO "definitions" VALUES('mc-3n1','{"id":"broken.bad","name":"bad","title":"bad","description":"$ exit 1","notes":"","type":"task","priority":null,"labels":[],"assignee":"","metadata":{},"needs":[],"parent":"","control":null,"round_of":"","scope":"","teardown":false,"reads":{},"ref":"bad"}');
INSERT INTO "definitions" VALUES('mc-7n4','{"id":"broken.skipped","name":"skipped","title":"skipped","description":"","notes":"","type":"task","priority":null,"labels":[],"assignee":"","metadata":{},"needs":["broken.bad"],"parent":"","control":null,"round_of":"","scope":"","teardown":false,"reads":{},"ref":"skipped"}');
INSERT INTO "definitions" VALUES('mc-34r','{"id":"broken.workflow-finalize","name":"workflow-finalize","title":"Finalize workflow","description":"","notes":"","type":"task","priority":null,"labels":[],"assignee":"","metadata":{"gc.kind":"workflow-finalize"},"needs":["broken.skipped"],"parent":"","control":{"kind":"finalize","subject":""},"round_of":"","scope":"","teardown":false,"reads":{},"ref":"workflow-finalize"}');
INSERT INTO "definitions" VALUES('mc-tf4','{"id":"batch.each","name":"each","title":"each","description":"","notes":"","type":"task","priority":null,"labels":[],"assignee":"","metadata":{"gc.kind":"drain","gc.drain_context":"","gc.drain_formula":"item","gc.drain_member_access":"read","gc.drain_on_item_failure":"continue"},"needs":[],"parent":"","control":{"formula":"item","shared":false,"exclusive":false,"max_units":100,"skip_remaining":false,"continuation_group":"","kind":"drain"},"round_of":"","scope":"","teardown":false,"reads":{},"ref":"each"}');
INSERT INTO "definitions" VALUES('mc-g3i','{"id":"batch.workflow-finalize","name":"workflow-finalize","title":"Finalize workflow","description":"","notes":"","type":"task","priority":null,"labels":[],"assignee":"","metadata":{"gc.kind":"workflow-finalize"},"needs":["batch.each"],"parent":"","control":{"kind":"finalize","subject":""},"round_of":"","scope":"","teardown":false,"reads":{},"ref":"workflow-finalize"}');
INSERT INTO "definitions" VALUES('mc-830','{"id":"everything.flaky.attempt.2","name":"flaky","title":"flaky","description":"$ [ $GC_ATTEMPT = 2 ] || exit 75; await go","notes":"","type":"task","priority":null,"labels":[],"assignee":"","metadata":{"gc.attempt":"2","gc.step_id":"flaky","gc.control_for":"flaky"},"needs":["everything.pause"],"parent":"","control":null,"round_of":"everything.flaky","scope":"","teardown":false,"reads":{},"ref":"flaky.attempt.2"}');
INSERT INTO "definitions" VALUES('mc-5ou','{"id":"item.work","name":"work","title":"work","description":"$ await go","notes":"","type":"task","priority":null,"labels":[],"assignee":"","metadata":{},"needs":[],"parent":"","control":null,"round_of":"","scope":"","teardown":false,"reads":{},"ref":"work"}');
INSERT INTO "definitions" VALUES('mc-297','{"id":"item.workflow-finalize","name":"workflow-finalize","title":"Finalize workflow","description":"","notes":"","type":"task","priority":null,"labels":[],"assignee":"","metadata":{"gc.kind":"workflow-finalize"},"needs":["item.work"],"parent":"","control":{"kind":"finalize","subject":""},"round_of":"","scope":"","teardown":false,"reads":{},"ref":"workflow-finalize"}');
CREATE TABLE dependencies (
    bead TEXT NOT NULL REFERENCES beads (id) ON DELETE CASCADE,
    target TEXT NOT NULL,
    type TEXT NOT NULL,
    planned BOOLEAN NOT NULL,  -- It mirrors a run's recipe, and that run's engine enforces it.
    -- An edge's place among its bead's edges of that type, which is the order of a convoy's members.
    position INTEGER NOT NULL DEFAULT 0,
    -- Fields of the beads format that have no column.
    extra JSON NOT NULL DEFAULT '{}',
    -- For `waits-for`: one closed child is enough.
    any_child BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (bead, target)
) WITHOUT ROWID;
INSERT INTO "dependencies" VALUES('mc-297','mc-5ou','blocks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-297','mc-tf4.item1','tracks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-34r','mc-4is','tracks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-34r','mc-7n4','blocks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-3n1','mc-4is','tracks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-4is','mc-34r','blocks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-5he','mc-bzo','blocks',1,3,'{}',0);
INSERT INTO "dependencies" VALUES('mc-5he','mc-c6i','blocks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-5he','mc-d1l','blocks',1,2,'{}',0);
INSERT INTO "dependencies" VALUES('mc-5he','mc-gsi','tracks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-5ou','mc-tf4.item1','tracks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-6vj','mc-7cs','blocks',1,2,'{}',0);
INSERT INTO "dependencies" VALUES('mc-6vj','mc-gsi','tracks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-6vj','mc-ilj','blocks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-7cs','mc-gsi','tracks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-7cs','mc-ilj','blocks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-7d8','mc-gsi','tracks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-7n4','mc-3n1','blocks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-7n4','mc-4is','tracks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-830','mc-5he','blocks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-830','mc-gsi','tracks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-8rg','mc-bnn','blocks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-8rg','mc-gsi','tracks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-9w9','mc-8rg','blocks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-9w9','mc-gsi','tracks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-bnn','mc-6vj','blocks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-bnn','mc-gsi','tracks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-bzo','mc-d1l','blocks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-bzo','mc-dqe','blocks',1,2,'{}',0);
INSERT INTO "dependencies" VALUES('mc-bzo','mc-gsi','tracks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-bzo','mc-jv5','blocks',1,3,'{}',0);
INSERT INTO "dependencies" VALUES('mc-c6i','mc-gsi','tracks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-cvj','mc-v4q','tracks',0,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-d1l','mc-gsi','tracks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-dnv','mc-8rg','blocks',1,2,'{}',0);
INSERT INTO "dependencies" VALUES('mc-dnv','mc-gsi','tracks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-dnv','mc-no3','blocks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-dqe','mc-gsi','tracks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-g3i','mc-tf4','blocks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-g3i','mc-u5p','tracks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-gsi','mc-pcs','blocks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-ilj','mc-gsi','tracks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-ilj','mc-r9r','blocks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-jv5','mc-gsi','tracks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-k84','mc-5he','blocks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-k84','mc-gsi','tracks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-koc','mc-v4q','tracks',0,1,'{"created_at": "2027-01-02T17:16:44Z", "created_by": "human"}',0);
INSERT INTO "dependencies" VALUES('mc-no3','mc-gsi','tracks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-nwh','mc-gsi','tracks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-pcs','mc-8rg','blocks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-pcs','mc-9w9','blocks',1,2,'{}',0);
INSERT INTO "dependencies" VALUES('mc-pcs','mc-dnv','blocks',1,3,'{}',0);
INSERT INTO "dependencies" VALUES('mc-pcs','mc-gsi','tracks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-r9r','mc-5he','blocks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-r9r','mc-830','blocks',1,3,'{}',0);
INSERT INTO "dependencies" VALUES('mc-r9r','mc-gsi','tracks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-r9r','mc-k84','blocks',1,2,'{}',0);
INSERT INTO "dependencies" VALUES('mc-tf4','mc-u5p','tracks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-tf4.item1','mc-297','blocks',1,1,'{}',0);
INSERT INTO "dependencies" VALUES('mc-u5p','mc-g3i','blocks',1,1,'{}',0);
CREATE TABLE dormant (
    bead TEXT PRIMARY KEY REFERENCES beads (id) ON DELETE CASCADE,
    updated_at REAL NOT NULL
);
CREATE TABLE events (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    type TEXT NOT NULL,
    ts REAL NOT NULL,
    actor TEXT NOT NULL,
    subject TEXT NOT NULL,
    run_id TEXT NOT NULL,
    session_id TEXT NOT NULL,
    message TEXT NOT NULL,
    payload TEXT  -- JSON
);
INSERT INTO "events" VALUES(1,'city.configured',1.7989102023510653973e+09,'controller','','','','',NULL);
INSERT INTO "events" VALUES(2,'controller.started',1.79891020379837274548e+09,'controller','','','','',NULL);
INSERT INTO "events" VALUES(3,'order.fired',1.79891020415244555475e+09,'controller','greet','','','cooldown','{"order": "greet", "firing": 1}');
INSERT INTO "events" VALUES(4,'bead.created',1.79891020458571958542e+09,'human','mc-v4q','','','','{"id": "mc-v4q", "title": "Member", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:44Z", "updated_at": "2027-01-02T17:16:44Z", "labels": ["kept"], "created_by": "human"}');
INSERT INTO "events" VALUES(5,'order.completed',1.79891020460174965852e+09,'controller','greet','','','','{"order": "greet", "firing": 1}');
INSERT INTO "events" VALUES(6,'bead.created',1.79891020494855284695e+09,'human','mc-koc','','','','{"id": "mc-koc", "title": "Batch", "status": "open", "priority": 2, "issue_type": "convoy", "created_at": "2027-01-02T17:16:44Z", "updated_at": "2027-01-02T17:16:44Z", "created_by": "human"}');
INSERT INTO "events" VALUES(7,'convoy.created',1.79891020494855284695e+09,'human','mc-koc','','','Batch',NULL);
INSERT INTO "events" VALUES(8,'bead.updated',1.79891020494855284695e+09,'human','mc-koc','','','','{"id": "mc-koc", "title": "Batch", "status": "open", "priority": 2, "issue_type": "convoy", "created_at": "2027-01-02T17:16:44Z", "updated_at": "2027-01-02T17:16:44Z", "created_by": "human"}');
INSERT INTO "events" VALUES(9,'bead.created',1.7989102053602573872e+09,'human','mc-9rk','','','','{"id": "mc-9rk", "title": "Kept", "status": "open", "priority": 2, "issue_type": "message", "created_at": "2027-01-02T17:16:45Z", "updated_at": "2027-01-02T17:16:45Z", "description": "A message", "assignee": "human", "labels": ["thread:mc-9rk"], "ephemeral": true, "created_by": "human"}');
INSERT INTO "events" VALUES(10,'mail.sent',1.7989102053602573872e+09,'human','mc-9rk','','','human','{"message": {"id": "mc-9rk", "from": "human", "to": "human", "subject": "Kept", "body": "A message", "created_at": "2027-01-02T17:16:45Z", "read": false, "thread_id": "mc-9rk"}}');
INSERT INTO "events" VALUES(11,'bead.created',1.79891020591179180143e+09,'human','mc-gsi','','','','{"id": "mc-gsi", "title": "everything", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:45Z", "updated_at": "2027-01-02T17:16:45Z", "metadata": {"gc.formula_name": "everything", "gc.kind": "workflow", "gc.formula_contract": "graph.v2", "gc.var.rig_name": "", "gc.var.binding_name": "", "gc.var.binding_prefix": "", "gc.routed_to": "worker"}, "created_by": "human"}');
INSERT INTO "events" VALUES(12,'run.updated',1.79891020591179180143e+09,'human','','mc-gsi','','',NULL);
INSERT INTO "events" VALUES(13,'bead.created',1.79891020591179180143e+09,'human','mc-d1l','mc-gsi','','','{"id": "mc-d1l", "title": "first", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:45Z", "updated_at": "2027-01-02T17:16:45Z", "description": "$ bd update $GC_BEAD_ID --set-metadata ''gc.output_json={\"items\":[\"x\",\"y\"]}''", "metadata": {"gc.output_json_required": "true", "gc.root_bead_id": "mc-gsi", "gc.step_ref": "everything.first", "gc.routed_to": "worker"}, "created_by": "human"}');
INSERT INTO "events" VALUES(14,'bead.created',1.79891020591179180143e+09,'human','mc-c6i','mc-gsi','','','{"id": "mc-c6i", "title": "Gate: timer", "status": "open", "priority": 2, "issue_type": "gate", "created_at": "2027-01-02T17:16:45Z", "updated_at": "2027-01-02T17:16:45Z", "description": "Async gate for step pause", "metadata": {"gc.root_bead_id": "mc-gsi", "gc.step_ref": "everything.gate-pause"}, "created_by": "human"}');
INSERT INTO "events" VALUES(15,'bead.created',1.79891020591179180143e+09,'human','mc-nwh','mc-gsi','','','{"id": "mc-nwh", "title": "Step spec for flaky", "status": "open", "priority": 2, "issue_type": "spec", "created_at": "2027-01-02T17:16:45Z", "updated_at": "2027-01-02T17:16:45Z", "description": "{\"id\": \"flaky\", \"title\": \"flaky\", \"description\": \"$ [ $GC_ATTEMPT = 2 ] || exit 75; await go\", \"metadata\": {\"gc.scope_ref\": \"scope\", \"gc.scope_role\": \"member\", \"gc.on_fail\": \"abort_scope\"}, \"needs\": [\"pause\"], \"retry\": {\"max_attempts\": 2, \"on_exhausted\": \"\"}}", "metadata": {"gc.kind": "spec", "gc.spec_for": "flaky", "gc.spec_for_ref": "flaky", "gc.root_bead_id": "mc-gsi", "gc.step_ref": "everything.flaky.spec"}, "created_by": "human"}');
INSERT INTO "events" VALUES(16,'bead.created',1.79891020591179180143e+09,'human','mc-7d8','mc-gsi','','','{"id": "mc-7d8", "title": "Step spec for checked", "status": "open", "priority": 2, "issue_type": "spec", "created_at": "2027-01-02T17:16:45Z", "updated_at": "2027-01-02T17:16:45Z", "description": "{\"id\": \"checked\", \"title\": \"checked\", \"metadata\": {\"gc.scope_ref\": \"scope\", \"gc.scope_role\": \"member\", \"gc.on_fail\": \"abort_scope\"}, \"needs\": [\"flaky\"], \"ralph\": {\"max_attempts\": 2, \"check\": {\"mode\": \"exec\", \"path\": \"verify.sh\", \"timeout\": \"60s\"}}}", "metadata": {"gc.kind": "spec", "gc.spec_for": "checked", "gc.spec_for_ref": "checked", "gc.root_bead_id": "mc-gsi", "gc.step_ref": "everything.checked.spec"}, "created_by": "human"}');
INSERT INTO "events" VALUES(17,'bead.created',1.79891020591179180143e+09,'human','mc-no3','mc-gsi','','','{"id": "mc-no3", "title": "Gate: human", "status": "open", "priority": 2, "issue_type": "gate", "created_at": "2027-01-02T17:16:45Z", "updated_at": "2027-01-02T17:16:45Z", "description": "Async gate for step ship", "metadata": {"gc.root_bead_id": "mc-gsi", "gc.step_ref": "everything.gate-ship"}, "created_by": "human"}');
INSERT INTO "events" VALUES(18,'bead.created',1.79891020591179180143e+09,'human','mc-bzo','mc-gsi','','','{"id": "mc-bzo", "title": "Expand fanout for first", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:45Z", "updated_at": "2027-01-02T17:16:45Z", "metadata": {"gc.kind": "fanout", "gc.control_for": "first", "gc.for_each": "output.items", "gc.bond": "bond", "gc.fanout_mode": "parallel", "gc.root_bead_id": "mc-gsi", "gc.step_ref": "everything.first-fanout"}, "created_by": "human"}');
INSERT INTO "events" VALUES(19,'bead.created',1.79891020591179180143e+09,'human','mc-5he','mc-gsi','','','{"id": "mc-5he", "title": "pause", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:45Z", "updated_at": "2027-01-02T17:16:45Z", "metadata": {"gc.root_bead_id": "mc-gsi", "gc.step_ref": "everything.pause", "gc.routed_to": "worker"}, "created_by": "human"}');
INSERT INTO "events" VALUES(20,'bead.created',1.79891020591179180143e+09,'human','mc-k84','mc-gsi','','','{"id": "mc-k84", "title": "flaky", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:45Z", "updated_at": "2027-01-02T17:16:45Z", "description": "$ [ $GC_ATTEMPT = 2 ] || exit 75; await go", "metadata": {"gc.attempt": "1", "gc.step_id": "flaky", "gc.control_for": "flaky", "gc.root_bead_id": "mc-gsi", "gc.step_ref": "everything.flaky.attempt.1", "gc.routed_to": "worker"}, "created_by": "human"}');
INSERT INTO "events" VALUES(21,'bead.created',1.79891020591179180143e+09,'human','mc-r9r','mc-gsi','','','{"id": "mc-r9r", "title": "flaky", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:45Z", "updated_at": "2027-01-02T17:16:45Z", "description": "$ [ $GC_ATTEMPT = 2 ] || exit 75; await go", "metadata": {"gc.scope_ref": "scope", "gc.scope_role": "member", "gc.on_fail": "abort_scope", "gc.step_id": "flaky", "gc.max_attempts": "2", "gc.control_epoch": "1", "gc.kind": "retry", "gc.on_exhausted": "hard_fail", "gc.root_bead_id": "mc-gsi", "gc.step_ref": "everything.flaky"}, "created_by": "human"}');
INSERT INTO "events" VALUES(22,'bead.created',1.79891020591179180143e+09,'human','mc-ilj','mc-gsi','','','{"id": "mc-ilj", "title": "Finalize scope for flaky", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:45Z", "updated_at": "2027-01-02T17:16:45Z", "metadata": {"gc.scope_ref": "scope", "gc.on_fail": "abort_scope", "gc.step_id": "flaky", "gc.kind": "scope-check", "gc.control_for": "flaky", "gc.scope_role": "control", "gc.root_bead_id": "mc-gsi", "gc.step_ref": "everything.flaky-scope-check"}, "created_by": "human"}');
INSERT INTO "events" VALUES(23,'bead.created',1.79891020591179180143e+09,'human','mc-7cs','mc-gsi','','','{"id": "mc-7cs", "title": "checked", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:45Z", "updated_at": "2027-01-02T17:16:45Z", "metadata": {"gc.attempt": "1", "gc.step_id": "checked", "gc.control_for": "checked", "gc.ralph_step_id": "checked", "gc.step_ref": "checked.iteration.1", "gc.root_bead_id": "mc-gsi", "gc.routed_to": "worker"}, "created_by": "human"}');
INSERT INTO "events" VALUES(24,'bead.created',1.79891020591179180143e+09,'human','mc-6vj','mc-gsi','','','{"id": "mc-6vj", "title": "checked", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:45Z", "updated_at": "2027-01-02T17:16:45Z", "metadata": {"gc.scope_ref": "scope", "gc.scope_role": "member", "gc.on_fail": "abort_scope", "gc.step_id": "checked", "gc.max_attempts": "2", "gc.control_epoch": "1", "gc.kind": "ralph", "gc.check_mode": "exec", "gc.check_path": "verify.sh", "gc.check_timeout": "60s", "gc.root_bead_id": "mc-gsi", "gc.step_ref": "everything.checked"}, "created_by": "human"}');
INSERT INTO "events" VALUES(25,'bead.created',1.79891020591179180143e+09,'human','mc-bnn','mc-gsi','','','{"id": "mc-bnn", "title": "Finalize scope for checked", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:45Z", "updated_at": "2027-01-02T17:16:45Z", "metadata": {"gc.scope_ref": "scope", "gc.on_fail": "abort_scope", "gc.step_id": "checked", "gc.kind": "scope-check", "gc.control_for": "checked", "gc.scope_role": "control", "gc.root_bead_id": "mc-gsi", "gc.step_ref": "everything.checked-scope-check"}, "created_by": "human"}');
INSERT INTO "events" VALUES(26,'bead.created',1.79891020591179180143e+09,'human','mc-8rg','mc-gsi','','','{"id": "mc-8rg", "title": "scope", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:45Z", "updated_at": "2027-01-02T17:16:45Z", "metadata": {"gc.kind": "scope", "gc.scope_name": "scope", "gc.scope_role": "body", "gc.root_bead_id": "mc-gsi", "gc.step_ref": "everything.scope"}, "created_by": "human"}');
INSERT INTO "events" VALUES(27,'bead.created',1.79891020591179180143e+09,'human','mc-9w9','mc-gsi','','','{"id": "mc-9w9", "title": "tidy", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:45Z", "updated_at": "2027-01-02T17:16:45Z", "metadata": {"gc.scope_ref": "scope", "gc.scope_role": "teardown", "gc.kind": "cleanup", "gc.root_bead_id": "mc-gsi", "gc.step_ref": "everything.tidy", "gc.routed_to": "worker"}, "created_by": "human"}');
INSERT INTO "events" VALUES(28,'bead.created',1.79891020591179180143e+09,'human','mc-dnv','mc-gsi','','','{"id": "mc-dnv", "title": "ship", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:45Z", "updated_at": "2027-01-02T17:16:45Z", "metadata": {"gc.root_bead_id": "mc-gsi", "gc.step_ref": "everything.ship", "gc.routed_to": "worker"}, "created_by": "human"}');
INSERT INTO "events" VALUES(29,'bead.created',1.79891020591179180143e+09,'human','mc-pcs','mc-gsi','','','{"id": "mc-pcs", "title": "Finalize workflow", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:45Z", "updated_at": "2027-01-02T17:16:45Z", "metadata": {"gc.kind": "workflow-finalize", "gc.root_bead_id": "mc-gsi", "gc.step_ref": "everything.workflow-finalize"}, "created_by": "human"}');
INSERT INTO "events" VALUES(30,'city.attention',1.79891020618805456163e+09,'controller','mc-9rk','','','mail from human: Kept (`gc mail read mc-9rk`)','{"kind": "mail"}');
INSERT INTO "events" VALUES(31,'bead.created',1.79891020638015985489e+09,'controller','mc-3dd','','','','{"id": "mc-3dd", "title": "worker-mc-3dd", "status": "open", "priority": 2, "issue_type": "session", "created_at": "2027-01-02T17:16:46Z", "updated_at": "2027-01-02T17:16:46Z", "metadata": {"template": "worker", "session_name": "worker-mc-3dd", "state": "active"}, "ephemeral": true, "created_by": "controller"}');
INSERT INTO "events" VALUES(32,'session.woke',1.79891020638015985489e+09,'controller','worker-mc-3dd','mc-gsi','mc-3dd','',NULL);
INSERT INTO "events" VALUES(33,'bead.updated',1.79891020638015985489e+09,'controller','mc-d1l','mc-gsi','','','{"id": "mc-d1l", "title": "first", "status": "in_progress", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:45Z", "updated_at": "2027-01-02T17:16:46Z", "description": "$ bd update $GC_BEAD_ID --set-metadata ''gc.output_json={\"items\":[\"x\",\"y\"]}''", "assignee": "worker-mc-3dd", "metadata": {"gc.output_json_required": "true", "gc.root_bead_id": "mc-gsi", "gc.routed_to": "worker", "gc.step_ref": "everything.first"}, "created_by": "human"}');
INSERT INTO "events" VALUES(34,'bead.updated',1.79891020691937041282e+09,'worker-mc-3dd','mc-d1l','mc-gsi','mc-3dd','','{"id": "mc-d1l", "title": "first", "status": "in_progress", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:45Z", "updated_at": "2027-01-02T17:16:46Z", "description": "$ bd update $GC_BEAD_ID --set-metadata ''gc.output_json={\"items\":[\"x\",\"y\"]}''", "assignee": "worker-mc-3dd", "metadata": {"gc.output_json_required": "true", "gc.root_bead_id": "mc-gsi", "gc.routed_to": "worker", "gc.step_ref": "everything.first", "gc.output_json": "{\"items\":[\"x\",\"y\"]}"}, "created_by": "human"}');
INSERT INTO "events" VALUES(35,'bead.closed',1.79891020707099509243e+09,'controller','mc-d1l','mc-gsi','','','{"id": "mc-d1l", "title": "first", "status": "closed", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:45Z", "updated_at": "2027-01-02T17:16:47Z", "description": "$ bd update $GC_BEAD_ID --set-metadata ''gc.output_json={\"items\":[\"x\",\"y\"]}''", "assignee": "worker-mc-3dd", "metadata": {"gc.output_json": "{\"items\":[\"x\",\"y\"]}", "gc.output_json_required": "true", "gc.root_bead_id": "mc-gsi", "gc.routed_to": "worker", "gc.step_ref": "everything.first", "gc.outcome": "pass"}, "created_by": "human", "closed_at": "2027-01-02T17:16:47Z"}');
INSERT INTO "events" VALUES(36,'run.updated',1.79891020707099509243e+09,'controller','mc-d1l','mc-gsi','','',NULL);
INSERT INTO "events" VALUES(37,'bead.closed',1.79891020707099509243e+09,'controller','mc-3dd','','','','{"id": "mc-3dd", "title": "worker-mc-3dd", "status": "closed", "priority": 2, "issue_type": "session", "created_at": "2027-01-02T17:16:46Z", "updated_at": "2027-01-02T17:16:47Z", "metadata": {"session_name": "worker-mc-3dd", "state": "closed", "template": "worker"}, "ephemeral": true, "created_by": "controller", "closed_at": "2027-01-02T17:16:47Z", "close_reason": "exited 0"}');
INSERT INTO "events" VALUES(38,'session.stopped',1.79891020707099509243e+09,'controller','worker-mc-3dd','mc-gsi','mc-3dd','exited 0',NULL);
INSERT INTO "events" VALUES(39,'bead.created',1.79891020713269066807e+09,'controller','mc-dqe','mc-gsi','','','{"id": "mc-dqe", "title": "everything.first.item.1.do", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:47Z", "updated_at": "2027-01-02T17:16:47Z", "metadata": {"gc.root_bead_id": "mc-gsi", "gc.step_ref": "everything.first.item.1.do", "gc.routed_to": "worker"}, "created_by": "controller"}');
INSERT INTO "events" VALUES(40,'bead.created',1.79891020713269066807e+09,'controller','mc-jv5','mc-gsi','','','{"id": "mc-jv5", "title": "everything.first.item.2.do", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:47Z", "updated_at": "2027-01-02T17:16:47Z", "metadata": {"gc.root_bead_id": "mc-gsi", "gc.step_ref": "everything.first.item.2.do", "gc.routed_to": "worker"}, "created_by": "controller"}');
INSERT INTO "events" VALUES(41,'bead.created',1.79891020720147204394e+09,'controller','mc-m1f','','','','{"id": "mc-m1f", "title": "worker-mc-m1f", "status": "open", "priority": 2, "issue_type": "session", "created_at": "2027-01-02T17:16:47Z", "updated_at": "2027-01-02T17:16:47Z", "metadata": {"template": "worker", "session_name": "worker-mc-m1f", "state": "active"}, "ephemeral": true, "created_by": "controller"}');
INSERT INTO "events" VALUES(42,'session.woke',1.79891020720147204394e+09,'controller','worker-mc-m1f','mc-gsi','mc-m1f','',NULL);
INSERT INTO "events" VALUES(43,'bead.updated',1.79891020720147204394e+09,'controller','mc-jv5','mc-gsi','','','{"id": "mc-jv5", "title": "everything.first.item.2.do", "status": "in_progress", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:47Z", "updated_at": "2027-01-02T17:16:47Z", "assignee": "worker-mc-m1f", "metadata": {"gc.root_bead_id": "mc-gsi", "gc.routed_to": "worker", "gc.step_ref": "everything.first.item.2.do"}, "created_by": "controller"}');
INSERT INTO "events" VALUES(44,'bead.created',1.79891020723214292527e+09,'controller','mc-77e','','','','{"id": "mc-77e", "title": "worker-mc-77e", "status": "open", "priority": 2, "issue_type": "session", "created_at": "2027-01-02T17:16:47Z", "updated_at": "2027-01-02T17:16:47Z", "metadata": {"template": "worker", "session_name": "worker-mc-77e", "state": "active"}, "ephemeral": true, "created_by": "controller"}');
INSERT INTO "events" VALUES(45,'session.woke',1.79891020723214292527e+09,'controller','worker-mc-77e','mc-gsi','mc-77e','',NULL);
INSERT INTO "events" VALUES(46,'bead.updated',1.79891020723214292527e+09,'controller','mc-dqe','mc-gsi','','','{"id": "mc-dqe", "title": "everything.first.item.1.do", "status": "in_progress", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:47Z", "updated_at": "2027-01-02T17:16:47Z", "assignee": "worker-mc-77e", "metadata": {"gc.root_bead_id": "mc-gsi", "gc.routed_to": "worker", "gc.step_ref": "everything.first.item.1.do"}, "created_by": "controller"}');
INSERT INTO "events" VALUES(47,'bead.closed',1.79891020729802703862e+09,'controller','mc-jv5','mc-gsi','','','{"id": "mc-jv5", "title": "everything.first.item.2.do", "status": "closed", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:47Z", "updated_at": "2027-01-02T17:16:47Z", "assignee": "worker-mc-m1f", "metadata": {"gc.root_bead_id": "mc-gsi", "gc.routed_to": "worker", "gc.step_ref": "everything.first.item.2.do", "gc.outcome": "pass"}, "created_by": "controller", "closed_at": "2027-01-02T17:16:47Z"}');
INSERT INTO "events" VALUES(48,'run.updated',1.79891020729802703862e+09,'controller','mc-jv5','mc-gsi','','',NULL);
INSERT INTO "events" VALUES(49,'bead.closed',1.79891020729802703862e+09,'controller','mc-m1f','','','','{"id": "mc-m1f", "title": "worker-mc-m1f", "status": "closed", "priority": 2, "issue_type": "session", "created_at": "2027-01-02T17:16:47Z", "updated_at": "2027-01-02T17:16:47Z", "metadata": {"session_name": "worker-mc-m1f", "state": "closed", "template": "worker"}, "ephemeral": true, "created_by": "controller", "closed_at": "2027-01-02T17:16:47Z", "close_reason": "exited 0"}');
INSERT INTO "events" VALUES(50,'session.stopped',1.79891020729802703862e+09,'controller','worker-mc-m1f','mc-gsi','mc-m1f','exited 0',NULL);
INSERT INTO "events" VALUES(51,'bead.closed',1.79891020732385659218e+09,'controller','mc-dqe','mc-gsi','','','{"id": "mc-dqe", "title": "everything.first.item.1.do", "status": "closed", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:47Z", "updated_at": "2027-01-02T17:16:47Z", "assignee": "worker-mc-77e", "metadata": {"gc.root_bead_id": "mc-gsi", "gc.routed_to": "worker", "gc.step_ref": "everything.first.item.1.do", "gc.outcome": "pass"}, "created_by": "controller", "closed_at": "2027-01-02T17:16:47Z"}');
INSERT INTO "events" VALUES(52,'run.updated',1.79891020732385659218e+09,'controller','mc-dqe','mc-gsi','','',NULL);
INSERT INTO "events" VALUES(53,'bead.closed',1.79891020732385659218e+09,'controller','mc-77e','','','','{"id": "mc-77e", "title": "worker-mc-77e", "status": "closed", "priority": 2, "issue_type": "session", "created_at": "2027-01-02T17:16:47Z", "updated_at": "2027-01-02T17:16:47Z", "metadata": {"session_name": "worker-mc-77e", "state": "closed", "template": "worker"}, "ephemeral": true, "created_by": "controller", "closed_at": "2027-01-02T17:16:47Z", "close_reason": "exited 0"}');
INSERT INTO "events" VALUES(54,'session.stopped',1.79891020732385659218e+09,'controller','worker-mc-77e','mc-gsi','mc-77e','exited 0',NULL);
INSERT INTO "events" VALUES(55,'bead.created',1.79891020734931087496e+09,'human','mc-4is','','','','{"id": "mc-4is", "title": "broken", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:47Z", "updated_at": "2027-01-02T17:16:47Z", "metadata": {"gc.formula_name": "broken", "gc.kind": "workflow", "gc.formula_contract": "graph.v2", "gc.routed_to": "worker"}, "created_by": "human"}');
INSERT INTO "events" VALUES(56,'run.updated',1.79891020734931087496e+09,'human','','mc-4is','','',NULL);
INSERT INTO "events" VALUES(57,'bead.created',1.79891020734931087496e+09,'human','mc-3n1','mc-4is','','','{"id": "mc-3n1", "title": "bad", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:47Z", "updated_at": "2027-01-02T17:16:47Z", "description": "$ exit 1", "metadata": {"gc.root_bead_id": "mc-4is", "gc.step_ref": "broken.bad", "gc.routed_to": "worker"}, "created_by": "human"}');
INSERT INTO "events" VALUES(58,'bead.created',1.79891020734931087496e+09,'human','mc-7n4','mc-4is','','','{"id": "mc-7n4", "title": "skipped", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:47Z", "updated_at": "2027-01-02T17:16:47Z", "metadata": {"gc.root_bead_id": "mc-4is", "gc.step_ref": "broken.skipped", "gc.routed_to": "worker"}, "created_by": "human"}');
INSERT INTO "events" VALUES(59,'bead.created',1.79891020734931087496e+09,'human','mc-34r','mc-4is','','','{"id": "mc-34r", "title": "Finalize workflow", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:47Z", "updated_at": "2027-01-02T17:16:47Z", "metadata": {"gc.kind": "workflow-finalize", "gc.root_bead_id": "mc-4is", "gc.step_ref": "broken.workflow-finalize"}, "created_by": "human"}');
INSERT INTO "events" VALUES(60,'bead.closed',1.79891020790662598612e+09,'controller','mc-bzo','mc-gsi','','','{"id": "mc-bzo", "title": "Expand fanout for first", "status": "closed", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:45Z", "updated_at": "2027-01-02T17:16:47Z", "metadata": {"gc.bond": "bond", "gc.control_for": "first", "gc.fanout_mode": "parallel", "gc.for_each": "output.items", "gc.kind": "fanout", "gc.root_bead_id": "mc-gsi", "gc.step_ref": "everything.first-fanout", "gc.outcome": "pass"}, "created_by": "human", "closed_at": "2027-01-02T17:16:47Z", "close_reason": "pass"}');
INSERT INTO "events" VALUES(61,'bead.created',1.79891020812692499159e+09,'controller','mc-5kg','','','','{"id": "mc-5kg", "title": "worker-mc-5kg", "status": "open", "priority": 2, "issue_type": "session", "created_at": "2027-01-02T17:16:48Z", "updated_at": "2027-01-02T17:16:48Z", "metadata": {"template": "worker", "session_name": "worker-mc-5kg", "state": "active"}, "ephemeral": true, "created_by": "controller"}');
INSERT INTO "events" VALUES(62,'session.woke',1.79891020812692499159e+09,'controller','worker-mc-5kg','mc-4is','mc-5kg','',NULL);
INSERT INTO "events" VALUES(63,'bead.updated',1.79891020812692499159e+09,'controller','mc-3n1','mc-4is','','','{"id": "mc-3n1", "title": "bad", "status": "in_progress", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:47Z", "updated_at": "2027-01-02T17:16:48Z", "description": "$ exit 1", "assignee": "worker-mc-5kg", "metadata": {"gc.root_bead_id": "mc-4is", "gc.routed_to": "worker", "gc.step_ref": "broken.bad"}, "created_by": "human"}');
INSERT INTO "events" VALUES(64,'bead.closed',1.7989102082146935463e+09,'controller','mc-3n1','mc-4is','','','{"id": "mc-3n1", "title": "bad", "status": "closed", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:47Z", "updated_at": "2027-01-02T17:16:48Z", "description": "$ exit 1", "assignee": "worker-mc-5kg", "metadata": {"gc.root_bead_id": "mc-4is", "gc.routed_to": "worker", "gc.step_ref": "broken.bad", "gc.outcome": "fail", "gc.failure_class": "hard", "gc.failure_reason": "exit status 1"}, "created_by": "human", "closed_at": "2027-01-02T17:16:48Z", "close_reason": "exit status 1"}');
INSERT INTO "events" VALUES(65,'run.updated',1.7989102082146935463e+09,'controller','mc-3n1','mc-4is','','',NULL);
INSERT INTO "events" VALUES(66,'bead.closed',1.7989102082146935463e+09,'controller','mc-5kg','','','','{"id": "mc-5kg", "title": "worker-mc-5kg", "status": "closed", "priority": 2, "issue_type": "session", "created_at": "2027-01-02T17:16:48Z", "updated_at": "2027-01-02T17:16:48Z", "metadata": {"session_name": "worker-mc-5kg", "state": "closed", "template": "worker"}, "ephemeral": true, "created_by": "controller", "closed_at": "2027-01-02T17:16:48Z", "close_reason": "exited 1"}');
INSERT INTO "events" VALUES(67,'session.stopped',1.7989102082146935463e+09,'controller','worker-mc-5kg','mc-4is','mc-5kg','exited 1',NULL);
INSERT INTO "events" VALUES(68,'bead.closed',1.79891020828582859046e+09,'controller','mc-7n4','mc-4is','','','{"id": "mc-7n4", "title": "skipped", "status": "closed", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:47Z", "updated_at": "2027-01-02T17:16:48Z", "metadata": {"gc.root_bead_id": "mc-4is", "gc.routed_to": "worker", "gc.step_ref": "broken.skipped", "gc.outcome": "skipped"}, "created_by": "human", "closed_at": "2027-01-02T17:16:48Z", "close_reason": "bad did not pass"}');
INSERT INTO "events" VALUES(69,'bead.closed',1.79891020828582859046e+09,'controller','mc-34r','mc-4is','','','{"id": "mc-34r", "title": "Finalize workflow", "status": "closed", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:47Z", "updated_at": "2027-01-02T17:16:48Z", "metadata": {"gc.kind": "workflow-finalize", "gc.root_bead_id": "mc-4is", "gc.step_ref": "broken.workflow-finalize", "gc.outcome": "fail", "gc.failure_reason": "bad: exit status 1"}, "created_by": "human", "closed_at": "2027-01-02T17:16:48Z", "close_reason": "bad: exit status 1"}');
INSERT INTO "events" VALUES(70,'bead.closed',1.79891020828582859046e+09,'controller','mc-4is','','','','{"id": "mc-4is", "title": "broken", "status": "closed", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:47Z", "updated_at": "2027-01-02T17:16:48Z", "metadata": {"gc.formula_contract": "graph.v2", "gc.formula_name": "broken", "gc.kind": "workflow", "gc.routed_to": "worker", "gc.outcome": "fail", "gc.failure_reason": "bad: exit status 1"}, "created_by": "human", "closed_at": "2027-01-02T17:16:48Z", "close_reason": "bad: exit status 1"}');
INSERT INTO "events" VALUES(71,'run.ended',1.79891020828582859046e+09,'controller','mc-4is','mc-4is','','bad: exit status 1','{"outcome": "fail"}');
INSERT INTO "events" VALUES(72,'bead.closed',1.79891020898562574385e+09,'controller','mc-c6i','mc-gsi','','','{"id": "mc-c6i", "title": "Gate: timer", "status": "closed", "priority": 2, "issue_type": "gate", "created_at": "2027-01-02T17:16:45Z", "updated_at": "2027-01-02T17:16:48Z", "description": "Async gate for step pause", "metadata": {"gc.root_bead_id": "mc-gsi", "gc.step_ref": "everything.gate-pause", "gc.outcome": "pass"}, "created_by": "human", "closed_at": "2027-01-02T17:16:48Z", "close_reason": "pass"}');
INSERT INTO "events" VALUES(73,'bead.created',1.79891020903854751585e+09,'controller','mc-1j7','','','','{"id": "mc-1j7", "title": "worker-mc-1j7", "status": "open", "priority": 2, "issue_type": "session", "created_at": "2027-01-02T17:16:49Z", "updated_at": "2027-01-02T17:16:49Z", "metadata": {"template": "worker", "session_name": "worker-mc-1j7", "state": "active"}, "ephemeral": true, "created_by": "controller"}');
INSERT INTO "events" VALUES(74,'session.woke',1.79891020903854751585e+09,'controller','worker-mc-1j7','mc-gsi','mc-1j7','',NULL);
INSERT INTO "events" VALUES(75,'bead.updated',1.79891020903854751585e+09,'controller','mc-5he','mc-gsi','','','{"id": "mc-5he", "title": "pause", "status": "in_progress", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:45Z", "updated_at": "2027-01-02T17:16:49Z", "assignee": "worker-mc-1j7", "metadata": {"gc.root_bead_id": "mc-gsi", "gc.routed_to": "worker", "gc.step_ref": "everything.pause"}, "created_by": "human"}');
INSERT INTO "events" VALUES(76,'bead.closed',1.79891020912020540233e+09,'controller','mc-5he','mc-gsi','','','{"id": "mc-5he", "title": "pause", "status": "closed", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:45Z", "updated_at": "2027-01-02T17:16:49Z", "assignee": "worker-mc-1j7", "metadata": {"gc.root_bead_id": "mc-gsi", "gc.routed_to": "worker", "gc.step_ref": "everything.pause", "gc.outcome": "pass"}, "created_by": "human", "closed_at": "2027-01-02T17:16:49Z"}');
INSERT INTO "events" VALUES(77,'run.updated',1.79891020912020540233e+09,'controller','mc-5he','mc-gsi','','',NULL);
INSERT INTO "events" VALUES(78,'bead.closed',1.79891020912020540233e+09,'controller','mc-1j7','','','','{"id": "mc-1j7", "title": "worker-mc-1j7", "status": "closed", "priority": 2, "issue_type": "session", "created_at": "2027-01-02T17:16:49Z", "updated_at": "2027-01-02T17:16:49Z", "metadata": {"session_name": "worker-mc-1j7", "state": "closed", "template": "worker"}, "ephemeral": true, "created_by": "controller", "closed_at": "2027-01-02T17:16:49Z", "close_reason": "exited 0"}');
INSERT INTO "events" VALUES(79,'session.stopped',1.79891020912020540233e+09,'controller','worker-mc-1j7','mc-gsi','mc-1j7','exited 0',NULL);
INSERT INTO "events" VALUES(80,'city.attention',1798910209.24412,'controller','mc-4is','','','run mc-4is failed: bad: exit status 1','{"kind": "failed_run"}');
INSERT INTO "events" VALUES(81,'bead.updated',1.7989102092576885224e+09,'human','mc-v4q','','','','{"id": "mc-v4q", "title": "Member", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:44Z", "updated_at": "2027-01-02T17:16:49Z", "labels": ["kept"], "metadata": {"gc.execution_routed_to": "worker"}, "created_by": "human"}');
INSERT INTO "events" VALUES(82,'bead.created',1.7989102092576885224e+09,'human','mc-u5p','','','','{"id": "mc-u5p", "title": "batch", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:49Z", "updated_at": "2027-01-02T17:16:49Z", "metadata": {"gc.formula_name": "batch", "gc.kind": "workflow", "gc.formula_contract": "graph.v2", "gc.var.rig_name": "", "gc.var.binding_name": "", "gc.var.binding_prefix": "", "gc.var.convoy_id": "mc-koc", "gc.var.issue": "mc-v4q", "gc.input_convoy_id": "mc-koc", "gc.routed_to": "worker"}, "created_by": "human"}');
INSERT INTO "events" VALUES(83,'run.updated',1.7989102092576885224e+09,'human','','mc-u5p','','',NULL);
INSERT INTO "events" VALUES(84,'bead.created',1.7989102092576885224e+09,'human','mc-tf4','mc-u5p','','','{"id": "mc-tf4", "title": "each", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:49Z", "updated_at": "2027-01-02T17:16:49Z", "metadata": {"gc.kind": "drain", "gc.drain_context": "", "gc.drain_formula": "item", "gc.drain_member_access": "read", "gc.drain_on_item_failure": "continue", "gc.root_bead_id": "mc-u5p", "gc.step_ref": "batch.each"}, "created_by": "human"}');
INSERT INTO "events" VALUES(85,'bead.created',1.7989102092576885224e+09,'human','mc-g3i','mc-u5p','','','{"id": "mc-g3i", "title": "Finalize workflow", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:49Z", "updated_at": "2027-01-02T17:16:49Z", "metadata": {"gc.kind": "workflow-finalize", "gc.root_bead_id": "mc-u5p", "gc.step_ref": "batch.workflow-finalize"}, "created_by": "human"}');
INSERT INTO "events" VALUES(86,'bead.created',1.79891020971276783938e+09,'controller','mc-36m','','','','{"id": "mc-36m", "title": "worker-mc-36m", "status": "open", "priority": 2, "issue_type": "session", "created_at": "2027-01-02T17:16:49Z", "updated_at": "2027-01-02T17:16:49Z", "metadata": {"template": "worker", "session_name": "worker-mc-36m", "state": "active"}, "ephemeral": true, "created_by": "controller"}');
INSERT INTO "events" VALUES(87,'session.woke',1.79891020971276783938e+09,'controller','worker-mc-36m','mc-gsi','mc-36m','',NULL);
INSERT INTO "events" VALUES(88,'bead.updated',1.79891020971276783938e+09,'controller','mc-k84','mc-gsi','','','{"id": "mc-k84", "title": "flaky", "status": "in_progress", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:45Z", "updated_at": "2027-01-02T17:16:49Z", "description": "$ [ $GC_ATTEMPT = 2 ] || exit 75; await go", "assignee": "worker-mc-36m", "metadata": {"gc.attempt": "1", "gc.control_for": "flaky", "gc.root_bead_id": "mc-gsi", "gc.routed_to": "worker", "gc.step_id": "flaky", "gc.step_ref": "everything.flaky.attempt.1"}, "created_by": "human"}');
INSERT INTO "events" VALUES(89,'bead.closed',1.79891020981586647036e+09,'controller','mc-k84','mc-gsi','','','{"id": "mc-k84", "title": "flaky", "status": "closed", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:45Z", "updated_at": "2027-01-02T17:16:49Z", "description": "$ [ $GC_ATTEMPT = 2 ] || exit 75; await go", "assignee": "worker-mc-36m", "metadata": {"gc.attempt": "1", "gc.control_for": "flaky", "gc.root_bead_id": "mc-gsi", "gc.routed_to": "worker", "gc.step_id": "flaky", "gc.step_ref": "everything.flaky.attempt.1", "gc.outcome": "fail", "gc.failure_class": "transient", "gc.failure_reason": "exit status 75"}, "created_by": "human", "closed_at": "2027-01-02T17:16:49Z", "close_reason": "exit status 75"}');
INSERT INTO "events" VALUES(90,'run.updated',1.79891020981586647036e+09,'controller','mc-k84','mc-gsi','','',NULL);
INSERT INTO "events" VALUES(91,'bead.closed',1.79891020981586647036e+09,'controller','mc-36m','','','','{"id": "mc-36m", "title": "worker-mc-36m", "status": "closed", "priority": 2, "issue_type": "session", "created_at": "2027-01-02T17:16:49Z", "updated_at": "2027-01-02T17:16:49Z", "metadata": {"session_name": "worker-mc-36m", "state": "closed", "template": "worker"}, "ephemeral": true, "created_by": "controller", "closed_at": "2027-01-02T17:16:49Z", "close_reason": "exited 75"}');
INSERT INTO "events" VALUES(92,'session.stopped',1.79891020981586647036e+09,'controller','worker-mc-36m','mc-gsi','mc-36m','exited 75',NULL);
INSERT INTO "events" VALUES(93,'bead.updated',1.79891020987086915974e+09,'controller','mc-tf4','mc-u5p','','','{"id": "mc-tf4", "title": "each", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:49Z", "updated_at": "2027-01-02T17:16:49Z", "metadata": {"gc.drain_context": "", "gc.drain_formula": "item", "gc.drain_member_access": "read", "gc.drain_on_item_failure": "continue", "gc.kind": "drain", "gc.root_bead_id": "mc-u5p", "gc.step_ref": "batch.each", "gc.drain_count": "1"}, "created_by": "human"}');
INSERT INTO "events" VALUES(94,'bead.updated',1.79891020993419408803e+09,'controller','mc-r9r','mc-gsi','','','{"id": "mc-r9r", "title": "flaky", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:45Z", "updated_at": "2027-01-02T17:16:49Z", "description": "$ [ $GC_ATTEMPT = 2 ] || exit 75; await go", "metadata": {"gc.control_epoch": "1", "gc.kind": "retry", "gc.max_attempts": "2", "gc.on_exhausted": "hard_fail", "gc.on_fail": "abort_scope", "gc.root_bead_id": "mc-gsi", "gc.scope_ref": "scope", "gc.scope_role": "member", "gc.step_id": "flaky", "gc.step_ref": "everything.flaky", "gc.attempt_log": "[{\"attempt\":\"1\",\"outcome\":\"transient\",\"action\":\"retry\",\"reason\":\"exit status 75\"}]"}, "created_by": "human"}');
INSERT INTO "events" VALUES(95,'bead.created',1.79891020993419408803e+09,'controller','mc-830','mc-gsi','','','{"id": "mc-830", "title": "flaky", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:49Z", "updated_at": "2027-01-02T17:16:49Z", "description": "$ [ $GC_ATTEMPT = 2 ] || exit 75; await go", "metadata": {"gc.attempt": "2", "gc.step_id": "flaky", "gc.control_for": "flaky", "gc.root_bead_id": "mc-gsi", "gc.step_ref": "everything.flaky.attempt.2", "gc.routed_to": "worker"}, "created_by": "controller"}');
INSERT INTO "events" VALUES(96,'bead.created',1.79891021006372666358e+09,'controller','mc-yvy','','','','{"id": "mc-yvy", "title": "worker-mc-yvy", "status": "open", "priority": 2, "issue_type": "session", "created_at": "2027-01-02T17:16:50Z", "updated_at": "2027-01-02T17:16:50Z", "metadata": {"template": "worker", "session_name": "worker-mc-yvy", "state": "active"}, "ephemeral": true, "created_by": "controller"}');
INSERT INTO "events" VALUES(97,'session.woke',1.79891021006372666358e+09,'controller','worker-mc-yvy','mc-gsi','mc-yvy','',NULL);
INSERT INTO "events" VALUES(98,'bead.updated',1.79891021006372666358e+09,'controller','mc-830','mc-gsi','','','{"id": "mc-830", "title": "flaky", "status": "in_progress", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:49Z", "updated_at": "2027-01-02T17:16:50Z", "description": "$ [ $GC_ATTEMPT = 2 ] || exit 75; await go", "assignee": "worker-mc-yvy", "metadata": {"gc.attempt": "2", "gc.control_for": "flaky", "gc.root_bead_id": "mc-gsi", "gc.routed_to": "worker", "gc.step_id": "flaky", "gc.step_ref": "everything.flaky.attempt.2"}, "created_by": "controller"}');
INSERT INTO "events" VALUES(99,'bead.created',1.79891021015500473982e+09,'controller','mc-cvj','','','','{"id": "mc-cvj", "title": "drain unit for mc-v4q", "status": "open", "priority": 2, "issue_type": "convoy", "created_at": "2027-01-02T17:16:50Z", "updated_at": "2027-01-02T17:16:50Z", "metadata": {"gc.synthetic": "true", "gc.drain_parent_convoy_id": "mc-koc"}, "created_by": "controller"}');
INSERT INTO "events" VALUES(100,'convoy.created',1.79891021015500473982e+09,'controller','mc-cvj','','','drain unit for mc-v4q',NULL);
INSERT INTO "events" VALUES(101,'bead.created',1.79891021015500473982e+09,'controller','mc-tf4.item1','','','','{"id": "mc-tf4.item1", "title": "item", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:50Z", "updated_at": "2027-01-02T17:16:50Z", "metadata": {"gc.formula_name": "item", "gc.kind": "workflow", "gc.formula_contract": "graph.v2", "gc.drain_control_id": "mc-tf4", "gc.drain_member_id": "mc-v4q", "gc.drain_index": "0", "gc.drain_count": "1", "gc.var.rig_name": "", "gc.var.binding_name": "", "gc.var.binding_prefix": "", "gc.var.convoy_id": "mc-cvj", "gc.var.issue": "mc-v4q", "gc.input_convoy_id": "mc-cvj", "gc.routed_to": "worker"}, "created_by": "controller"}');
INSERT INTO "events" VALUES(102,'run.updated',1.79891021015500473982e+09,'controller','','mc-tf4.item1','','',NULL);
INSERT INTO "events" VALUES(103,'bead.created',1.79891021015500473982e+09,'controller','mc-5ou','mc-tf4.item1','','','{"id": "mc-5ou", "title": "work", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:50Z", "updated_at": "2027-01-02T17:16:50Z", "description": "$ await go", "metadata": {"gc.root_bead_id": "mc-tf4.item1", "gc.step_ref": "item.work", "gc.routed_to": "worker"}, "created_by": "controller"}');
INSERT INTO "events" VALUES(104,'bead.created',1.79891021015500473982e+09,'controller','mc-297','mc-tf4.item1','','','{"id": "mc-297", "title": "Finalize workflow", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:50Z", "updated_at": "2027-01-02T17:16:50Z", "metadata": {"gc.kind": "workflow-finalize", "gc.root_bead_id": "mc-tf4.item1", "gc.step_ref": "item.workflow-finalize"}, "created_by": "controller"}');
INSERT INTO "events" VALUES(105,'bead.created',1.79891021026688528055e+09,'controller','mc-joc','','','','{"id": "mc-joc", "title": "worker-mc-joc", "status": "open", "priority": 2, "issue_type": "session", "created_at": "2027-01-02T17:16:50Z", "updated_at": "2027-01-02T17:16:50Z", "metadata": {"template": "worker", "session_name": "worker-mc-joc", "state": "active"}, "ephemeral": true, "created_by": "controller"}');
INSERT INTO "events" VALUES(106,'session.woke',1.79891021026688528055e+09,'controller','worker-mc-joc','mc-tf4.item1','mc-joc','',NULL);
INSERT INTO "events" VALUES(107,'bead.updated',1.79891021026688528055e+09,'controller','mc-5ou','mc-tf4.item1','','','{"id": "mc-5ou", "title": "work", "status": "in_progress", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:50Z", "updated_at": "2027-01-02T17:16:50Z", "description": "$ await go", "assignee": "worker-mc-joc", "metadata": {"gc.root_bead_id": "mc-tf4.item1", "gc.routed_to": "worker", "gc.step_ref": "item.work"}, "created_by": "controller"}');
INSERT INTO "events" VALUES(108,'session.draining',1.79891021096668577198e+09,'controller','mc-yvy','mc-gsi','','city stopped',NULL);
INSERT INTO "events" VALUES(109,'session.draining',1.79891021096668577198e+09,'controller','mc-joc','mc-tf4.item1','','city stopped',NULL);
INSERT INTO "events" VALUES(110,'bead.updated',1.79891021131128954891e+09,'controller','mc-830','mc-gsi','','','{"id": "mc-830", "title": "flaky", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:49Z", "updated_at": "2027-01-02T17:16:51Z", "description": "$ [ $GC_ATTEMPT = 2 ] || exit 75; await go", "metadata": {"gc.attempt": "2", "gc.control_for": "flaky", "gc.root_bead_id": "mc-gsi", "gc.routed_to": "worker", "gc.step_id": "flaky", "gc.step_ref": "everything.flaky.attempt.2"}, "created_by": "controller"}');
INSERT INTO "events" VALUES(111,'run.updated',1.79891021131128954891e+09,'controller','mc-830','mc-gsi','','',NULL);
INSERT INTO "events" VALUES(112,'bead.closed',1.79891021131128954891e+09,'controller','mc-yvy','','','','{"id": "mc-yvy", "title": "worker-mc-yvy", "status": "closed", "priority": 2, "issue_type": "session", "created_at": "2027-01-02T17:16:50Z", "updated_at": "2027-01-02T17:16:51Z", "metadata": {"session_name": "worker-mc-yvy", "state": "closed", "template": "worker"}, "ephemeral": true, "created_by": "controller", "closed_at": "2027-01-02T17:16:51Z", "close_reason": "city stopped"}');
INSERT INTO "events" VALUES(113,'session.stopped',1.79891021131128954891e+09,'controller','worker-mc-yvy','mc-gsi','mc-yvy','city stopped',NULL);
INSERT INTO "events" VALUES(114,'bead.updated',1.79891021139743351934e+09,'controller','mc-5ou','mc-tf4.item1','','','{"id": "mc-5ou", "title": "work", "status": "open", "priority": 2, "issue_type": "task", "created_at": "2027-01-02T17:16:50Z", "updated_at": "2027-01-02T17:16:51Z", "description": "$ await go", "metadata": {"gc.root_bead_id": "mc-tf4.item1", "gc.routed_to": "worker", "gc.step_ref": "item.work"}, "created_by": "controller"}');
INSERT INTO "events" VALUES(115,'run.updated',1.79891021139743351934e+09,'controller','mc-5ou','mc-tf4.item1','','',NULL);
INSERT INTO "events" VALUES(116,'bead.closed',1.79891021139743351934e+09,'controller','mc-joc','','','','{"id": "mc-joc", "title": "worker-mc-joc", "status": "closed", "priority": 2, "issue_type": "session", "created_at": "2027-01-02T17:16:50Z", "updated_at": "2027-01-02T17:16:51Z", "metadata": {"session_name": "worker-mc-joc", "state": "closed", "template": "worker"}, "ephemeral": true, "created_by": "controller", "closed_at": "2027-01-02T17:16:51Z", "close_reason": "city stopped"}');
INSERT INTO "events" VALUES(117,'session.stopped',1.79891021139743351934e+09,'controller','worker-mc-joc','mc-tf4.item1','mc-joc','city stopped',NULL);
INSERT INTO "events" VALUES(118,'controller.stopped',1.79891021140609669685e+09,'controller','','','','',NULL);
CREATE TABLE excerpts (
    session TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE,
    host TEXT NOT NULL,
    lines JSON NOT NULL,
    total INTEGER NOT NULL,
    whole BOOLEAN NOT NULL
);
CREATE TABLE firings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL,
    name TEXT NOT NULL,
    cause TEXT NOT NULL,
    event INTEGER NOT NULL,
    lineage JSON NOT NULL,
    vars JSON NOT NULL,
    state TEXT NOT NULL,
    reason TEXT NOT NULL,
    stop TEXT NOT NULL,
    times INTEGER NOT NULL,
    quiet BOOLEAN NOT NULL,
    run TEXT NOT NULL,
    workflow TEXT NOT NULL,
    timeout REAL NOT NULL,
    deadline REAL NOT NULL,
    fired_at REAL NOT NULL,
    ended_at REAL
);
INSERT INTO "firings" VALUES(1,'greet','greet','cooldown',0,'["greet"]','{}','completed','','',1,0,'','',300.0,1.79891050450243353839e+09,1.79891020415244555475e+09,1.79891020460174965852e+09);
INSERT INTO "firings" VALUES(2,'health-patrol','health-patrol','cooldown',0,'["health-patrol"]','{}','completed','','',1,1,'','',0.0,0.0,1.79891020415244555475e+09,1.79891020455619239813e+09);
INSERT INTO "firings" VALUES(3,'prune','prune','cooldown',0,'["prune"]','{}','completed','','',1,1,'','',0.0,0.0,1.79891020415244555475e+09,1.79891020450200748437e+09);
CREATE TABLE hosts (
    name TEXT PRIMARY KEY,
    pools JSON NOT NULL,
    state TEXT NOT NULL,
    expires REAL NOT NULL  -- By the database's clock.
);
CREATE TABLE imported_times (
    bead TEXT PRIMARY KEY REFERENCES beads (id) ON DELETE CASCADE,
    times JSON NOT NULL
);
CREATE TABLE labels (
    bead TEXT NOT NULL REFERENCES beads (id) ON DELETE CASCADE,
    label TEXT NOT NULL,
    PRIMARY KEY (bead, label)
) WITHOUT ROWID;
INSERT INTO "labels" VALUES('mc-v4q','kept');
INSERT INTO "labels" VALUES('mc-9rk','thread:mc-9rk');
CREATE TABLE metadata (
    bead TEXT NOT NULL REFERENCES beads (id) ON DELETE CASCADE,
    key TEXT NOT NULL,
    value TEXT NOT NULL,  -- JSON
    PRIMARY KEY (bead, key)
) WITHOUT ROWID;
INSERT INTO "metadata" VALUES('mc-1j7','session_name','"worker-mc-1j7"');
INSERT INTO "metadata" VALUES('mc-1j7','state','"closed"');
INSERT INTO "metadata" VALUES('mc-1j7','template','"worker"');
INSERT INTO "metadata" VALUES('mc-297','gc.kind','"workflow-finalize"');
INSERT INTO "metadata" VALUES('mc-297','gc.root_bead_id','"mc-tf4.item1"');
INSERT INTO "metadata" VALUES('mc-297','gc.step_ref','"item.workflow-finalize"');
INSERT INTO "metadata" VALUES('mc-34r','gc.failure_reason','"bad: exit status 1"');
INSERT INTO "metadata" VALUES('mc-34r','gc.kind','"workflow-finalize"');
INSERT INTO "metadata" VALUES('mc-34r','gc.outcome','"fail"');
INSERT INTO "metadata" VALUES('mc-34r','gc.root_bead_id','"mc-4is"');
INSERT INTO "metadata" VALUES('mc-34r','gc.step_ref','"broken.workflow-finalize"');
INSERT INTO "metadata" VALUES('mc-36m','session_name','"worker-mc-36m"');
INSERT INTO "metadata" VALUES('mc-36m','state','"closed"');
INSERT INTO "metadata" VALUES('mc-36m','template','"worker"');
INSERT INTO "metadata" VALUES('mc-3dd','session_name','"worker-mc-3dd"');
INSERT INTO "metadata" VALUES('mc-3dd','state','"closed"');
INSERT INTO "metadata" VALUES('mc-3dd','template','"worker"');
INSERT INTO "metadata" VALUES('mc-3n1','gc.failure_class','"hard"');
INSERT INTO "metadata" VALUES('mc-3n1','gc.failure_reason','"exit status 1"');
INSERT INTO "metadata" VALUES('mc-3n1','gc.outcome','"fail"');
INSERT INTO "metadata" VALUES('mc-3n1','gc.root_bead_id','"mc-4is"');
INSERT INTO "metadata" VALUES('mc-3n1','gc.routed_to','"worker"');
INSERT INTO "metadata" VALUES('mc-3n1','gc.step_ref','"broken.bad"');
INSERT INTO "metadata" VALUES('mc-4is','gc.failure_reason','"bad: exit status 1"');
INSERT INTO "metadata" VALUES('mc-4is','gc.formula_contract','"graph.v2"');
INSERT INTO "metadata" VALUES('mc-4is','gc.formula_name','"broken"');
INSERT INTO "metadata" VALUES('mc-4is','gc.kind','"workflow"');
INSERT INTO "metadata" VALUES('mc-4is','gc.outcome','"fail"');
INSERT INTO "metadata" VALUES('mc-4is','gc.routed_to','"worker"');
INSERT INTO "metadata" VALUES('mc-5he','gc.outcome','"pass"');
INSERT INTO "metadata" VALUES('mc-5he','gc.root_bead_id','"mc-gsi"');
INSERT INTO "metadata" VALUES('mc-5he','gc.routed_to','"worker"');
INSERT INTO "metadata" VALUES('mc-5he','gc.step_ref','"everything.pause"');
INSERT INTO "metadata" VALUES('mc-5kg','session_name','"worker-mc-5kg"');
INSERT INTO "metadata" VALUES('mc-5kg','state','"closed"');
INSERT INTO "metadata" VALUES('mc-5kg','template','"worker"');
INSERT INTO "metadata" VALUES('mc-5ou','gc.root_bead_id','"mc-tf4.item1"');
INSERT INTO "metadata" VALUES('mc-5ou','gc.routed_to','"worker"');
INSERT INTO "metadata" VALUES('mc-5ou','gc.step_ref','"item.work"');
INSERT INTO "metadata" VALUES('mc-6vj','gc.check_mode','"exec"');
INSERT INTO "metadata" VALUES('mc-6vj','gc.check_path','"verify.sh"');
INSERT INTO "metadata" VALUES('mc-6vj','gc.check_timeout','"60s"');
INSERT INTO "metadata" VALUES('mc-6vj','gc.control_epoch','"1"');
INSERT INTO "metadata" VALUES('mc-6vj','gc.kind','"ralph"');
INSERT INTO "metadata" VALUES('mc-6vj','gc.max_attempts','"2"');
INSERT INTO "metadata" VALUES('mc-6vj','gc.on_fail','"abort_scope"');
INSERT INTO "metadata" VALUES('mc-6vj','gc.root_bead_id','"mc-gsi"');
INSERT INTO "metadata" VALUES('mc-6vj','gc.scope_ref','"scope"');
INSERT INTO "metadata" VALUES('mc-6vj','gc.scope_role','"member"');
INSERT INTO "metadata" VALUES('mc-6vj','gc.step_id','"checked"');
INSERT INTO "metadata" VALUES('mc-6vj','gc.step_ref','"everything.checked"');
INSERT INTO "metadata" VALUES('mc-77e','session_name','"worker-mc-77e"');
INSERT INTO "metadata" VALUES('mc-77e','state','"closed"');
INSERT INTO "metadata" VALUES('mc-77e','template','"worker"');
INSERT INTO "metadata" VALUES('mc-7cs','gc.attempt','"1"');
INSERT INTO "metadata" VALUES('mc-7cs','gc.control_for','"checked"');
INSERT INTO "metadata" VALUES('mc-7cs','gc.ralph_step_id','"checked"');
INSERT INTO "metadata" VALUES('mc-7cs','gc.root_bead_id','"mc-gsi"');
INSERT INTO "metadata" VALUES('mc-7cs','gc.routed_to','"worker"');
INSERT INTO "metadata" VALUES('mc-7cs','gc.step_id','"checked"');
INSERT INTO "metadata" VALUES('mc-7cs','gc.step_ref','"checked.iteration.1"');
INSERT INTO "metadata" VALUES('mc-7d8','gc.kind','"spec"');
INSERT INTO "metadata" VALUES('mc-7d8','gc.root_bead_id','"mc-gsi"');
INSERT INTO "metadata" VALUES('mc-7d8','gc.spec_for','"checked"');
INSERT INTO "metadata" VALUES('mc-7d8','gc.spec_for_ref','"checked"');
INSERT INTO "metadata" VALUES('mc-7d8','gc.step_ref','"everything.checked.spec"');
INSERT INTO "metadata" VALUES('mc-7n4','gc.outcome','"skipped"');
INSERT INTO "metadata" VALUES('mc-7n4','gc.root_bead_id','"mc-4is"');
INSERT INTO "metadata" VALUES('mc-7n4','gc.routed_to','"worker"');
INSERT INTO "metadata" VALUES('mc-7n4','gc.step_ref','"broken.skipped"');
INSERT INTO "metadata" VALUES('mc-830','gc.attempt','"2"');
INSERT INTO "metadata" VALUES('mc-830','gc.control_for','"flaky"');
INSERT INTO "metadata" VALUES('mc-830','gc.root_bead_id','"mc-gsi"');
INSERT INTO "metadata" VALUES('mc-830','gc.routed_to','"worker"');
INSERT INTO "metadata" VALUES('mc-830','gc.step_id','"flaky"');
INSERT INTO "metadata" VALUES('mc-830','gc.step_ref','"everything.flaky.attempt.2"');
INSERT INTO "metadata" VALUES('mc-8rg','gc.kind','"scope"');
INSERT INTO "metadata" VALUES('mc-8rg','gc.root_bead_id','"mc-gsi"');
INSERT INTO "metadata" VALUES('mc-8rg','gc.scope_name','"scope"');
INSERT INTO "metadata" VALUES('mc-8rg','gc.scope_role','"body"');
INSERT INTO "metadata" VALUES('mc-8rg','gc.step_ref','"everything.scope"');
INSERT INTO "metadata" VALUES('mc-9w9','gc.kind','"cleanup"');
INSERT INTO "metadata" VALUES('mc-9w9','gc.root_bead_id','"mc-gsi"');
INSERT INTO "metadata" VALUES('mc-9w9','gc.routed_to','"worker"');
INSERT INTO "metadata" VALUES('mc-9w9','gc.scope_ref','"scope"');
INSERT INTO "metadata" VALUES('mc-9w9','gc.scope_role','"teardown"');
INSERT INTO "metadata" VALUES('mc-9w9','gc.step_ref','"everything.tidy"');
INSERT INTO "metadata" VALUES('mc-bnn','gc.control_for','"checked"');
INSERT INTO "metadata" VALUES('mc-bnn','gc.kind','"scope-check"');
INSERT INTO "metadata" VALUES('mc-bnn','gc.on_fail','"abort_scope"');
INSERT INTO "metadata" VALUES('mc-bnn','gc.root_bead_id','"mc-gsi"');
INSERT INTO "metadata" VALUES('mc-bnn','gc.scope_ref','"scope"');
INSERT INTO "metadata" VALUES('mc-bnn','gc.scope_role','"control"');
INSERT INTO "metadata" VALUES('mc-bnn','gc.step_id','"checked"');
INSERT INTO "metadata" VALUES('mc-bnn','gc.step_ref','"everything.checked-scope-check"');
INSERT INTO "metadata" VALUES('mc-bzo','gc.bond','"bond"');
INSERT INTO "metadata" VALUES('mc-bzo','gc.control_for','"first"');
INSERT INTO "metadata" VALUES('mc-bzo','gc.fanout_mode','"parallel"');
INSERT INTO "metadata" VALUES('mc-bzo','gc.for_each','"output.items"');
INSERT INTO "metadata" VALUES('mc-bzo','gc.kind','"fanout"');
INSERT INTO "metadata" VALUES('mc-bzo','gc.outcome','"pass"');
INSERT INTO "metadata" VALUES('mc-bzo','gc.root_bead_id','"mc-gsi"');
INSERT INTO "metadata" VALUES('mc-bzo','gc.step_ref','"everything.first-fanout"');
INSERT INTO "metadata" VALUES('mc-c6i','gc.outcome','"pass"');
INSERT INTO "metadata" VALUES('mc-c6i','gc.root_bead_id','"mc-gsi"');
INSERT INTO "metadata" VALUES('mc-c6i','gc.step_ref','"everything.gate-pause"');
INSERT INTO "metadata" VALUES('mc-cvj','gc.drain_parent_convoy_id','"mc-koc"');
INSERT INTO "metadata" VALUES('mc-cvj','gc.synthetic','"true"');
INSERT INTO "metadata" VALUES('mc-d1l','gc.outcome','"pass"');
INSERT INTO "metadata" VALUES('mc-d1l','gc.output_json','"{\"items\":[\"x\",\"y\"]}"');
INSERT INTO "metadata" VALUES('mc-d1l','gc.output_json_required','"true"');
INSERT INTO "metadata" VALUES('mc-d1l','gc.root_bead_id','"mc-gsi"');
INSERT INTO "metadata" VALUES('mc-d1l','gc.routed_to','"worker"');
INSERT INTO "metadata" VALUES('mc-d1l','gc.step_ref','"everything.first"');
INSERT INTO "metadata" VALUES('mc-dnv','gc.root_bead_id','"mc-gsi"');
INSERT INTO "metadata" VALUES('mc-dnv','gc.routed_to','"worker"');
INSERT INTO "metadata" VALUES('mc-dnv','gc.step_ref','"everything.ship"');
INSERT INTO "metadata" VALUES('mc-dqe','gc.outcome','"pass"');
INSERT INTO "metadata" VALUES('mc-dqe','gc.root_bead_id','"mc-gsi"');
INSERT INTO "metadata" VALUES('mc-dqe','gc.routed_to','"worker"');
INSERT INTO "metadata" VALUES('mc-dqe','gc.step_ref','"everything.first.item.1.do"');
INSERT INTO "metadata" VALUES('mc-g3i','gc.kind','"workflow-finalize"');
INSERT INTO "metadata" VALUES('mc-g3i','gc.root_bead_id','"mc-u5p"');
INSERT INTO "metadata" VALUES('mc-g3i','gc.step_ref','"batch.workflow-finalize"');
INSERT INTO "metadata" VALUES('mc-gsi','gc.formula_contract','"graph.v2"');
INSERT INTO "metadata" VALUES('mc-gsi','gc.formula_name','"everything"');
INSERT INTO "metadata" VALUES('mc-gsi','gc.kind','"workflow"');
INSERT INTO "metadata" VALUES('mc-gsi','gc.routed_to','"worker"');
INSERT INTO "metadata" VALUES('mc-gsi','gc.var.binding_name','""');
INSERT INTO "metadata" VALUES('mc-gsi','gc.var.binding_prefix','""');
INSERT INTO "metadata" VALUES('mc-gsi','gc.var.rig_name','""');
INSERT INTO "metadata" VALUES('mc-ilj','gc.control_for','"flaky"');
INSERT INTO "metadata" VALUES('mc-ilj','gc.kind','"scope-check"');
INSERT INTO "metadata" VALUES('mc-ilj','gc.on_fail','"abort_scope"');
INSERT INTO "metadata" VALUES('mc-ilj','gc.root_bead_id','"mc-gsi"');
INSERT INTO "metadata" VALUES('mc-ilj','gc.scope_ref','"scope"');
INSERT INTO "metadata" VALUES('mc-ilj','gc.scope_role','"control"');
INSERT INTO "metadata" VALUES('mc-ilj','gc.step_id','"flaky"');
INSERT INTO "metadata" VALUES('mc-ilj','gc.step_ref','"everything.flaky-scope-check"');
INSERT INTO "metadata" VALUES('mc-joc','session_name','"worker-mc-joc"');
INSERT INTO "metadata" VALUES('mc-joc','state','"closed"');
INSERT INTO "metadata" VALUES('mc-joc','template','"worker"');
INSERT INTO "metadata" VALUES('mc-jv5','gc.outcome','"pass"');
INSERT INTO "metadata" VALUES('mc-jv5','gc.root_bead_id','"mc-gsi"');
INSERT INTO "metadata" VALUES('mc-jv5','gc.routed_to','"worker"');
INSERT INTO "metadata" VALUES('mc-jv5','gc.step_ref','"everything.first.item.2.do"');
INSERT INTO "metadata" VALUES('mc-k84','gc.attempt','"1"');
INSERT INTO "metadata" VALUES('mc-k84','gc.control_for','"flaky"');
INSERT INTO "metadata" VALUES('mc-k84','gc.failure_class','"transient"');
INSERT INTO "metadata" VALUES('mc-k84','gc.failure_reason','"exit status 75"');
INSERT INTO "metadata" VALUES('mc-k84','gc.outcome','"fail"');
INSERT INTO "metadata" VALUES('mc-k84','gc.root_bead_id','"mc-gsi"');
INSERT INTO "metadata" VALUES('mc-k84','gc.routed_to','"worker"');
INSERT INTO "metadata" VALUES('mc-k84','gc.step_id','"flaky"');
INSERT INTO "metadata" VALUES('mc-k84','gc.step_ref','"everything.flaky.attempt.1"');
INSERT INTO "metadata" VALUES('mc-m1f','session_name','"worker-mc-m1f"');
INSERT INTO "metadata" VALUES('mc-m1f','state','"closed"');
INSERT INTO "metadata" VALUES('mc-m1f','template','"worker"');
INSERT INTO "metadata" VALUES('mc-no3','gc.root_bead_id','"mc-gsi"');
INSERT INTO "metadata" VALUES('mc-no3','gc.step_ref','"everything.gate-ship"');
INSERT INTO "metadata" VALUES('mc-nwh','gc.kind','"spec"');
INSERT INTO "metadata" VALUES('mc-nwh','gc.root_bead_id','"mc-gsi"');
INSERT INTO "metadata" VALUES('mc-nwh','gc.spec_for','"flaky"');
INSERT INTO "metadata" VALUES('mc-nwh','gc.spec_for_ref','"flaky"');
INSERT INTO "metadata" VALUES('mc-nwh','gc.step_ref','"everything.flaky.spec"');
INSERT INTO "metadata" VALUES('mc-pcs','gc.kind','"workflow-finalize"');
INSERT INTO "metadata" VALUES('mc-pcs','gc.root_bead_id','"mc-gsi"');
INSERT INTO "metadata" VALUES('mc-pcs','gc.step_ref','"everything.workflow-finalize"');
INSERT INTO "metadata" VALUES('mc-r9r','gc.attempt_log','"[{\"attempt\":\"1\",\"outcome\":\"transient\",\"action\":\"retry\",\"reason\":\"exit status 75\"}]"');
INSERT INTO "metadata" VALUES('mc-r9r','gc.control_epoch','"1"');
INSERT INTO "metadata" VALUES('mc-r9r','gc.kind','"retry"');
INSERT INTO "metadata" VALUES('mc-r9r','gc.max_attempts','"2"');
INSERT INTO "metadata" VALUES('mc-r9r','gc.on_exhausted','"hard_fail"');
INSERT INTO "metadata" VALUES('mc-r9r','gc.on_fail','"abort_scope"');
INSERT INTO "metadata" VALUES('mc-r9r','gc.root_bead_id','"mc-gsi"');
INSERT INTO "metadata" VALUES('mc-r9r','gc.scope_ref','"scope"');
INSERT INTO "metadata" VALUES('mc-r9r','gc.scope_role','"member"');
INSERT INTO "metadata" VALUES('mc-r9r','gc.step_id','"flaky"');
INSERT INTO "metadata" VALUES('mc-r9r','gc.step_ref','"everything.flaky"');
INSERT INTO "metadata" VALUES('mc-tf4','gc.drain_context','""');
INSERT INTO "metadata" VALUES('mc-tf4','gc.drain_count','"1"');
INSERT INTO "metadata" VALUES('mc-tf4','gc.drain_formula','"item"');
INSERT INTO "metadata" VALUES('mc-tf4','gc.drain_member_access','"read"');
INSERT INTO "metadata" VALUES('mc-tf4','gc.drain_on_item_failure','"continue"');
INSERT INTO "metadata" VALUES('mc-tf4','gc.kind','"drain"');
INSERT INTO "metadata" VALUES('mc-tf4','gc.root_bead_id','"mc-u5p"');
INSERT INTO "metadata" VALUES('mc-tf4','gc.step_ref','"batch.each"');
INSERT INTO "metadata" VALUES('mc-tf4.item1','gc.drain_control_id','"mc-tf4"');
INSERT INTO "metadata" VALUES('mc-tf4.item1','gc.drain_count','"1"');
INSERT INTO "metadata" VALUES('mc-tf4.item1','gc.drain_index','"0"');
INSERT INTO "metadata" VALUES('mc-tf4.item1','gc.drain_member_id','"mc-v4q"');
INSERT INTO "metadata" VALUES('mc-tf4.item1','gc.formula_contract','"graph.v2"');
INSERT INTO "metadata" VALUES('mc-tf4.item1','gc.formula_name','"item"');
INSERT INTO "metadata" VALUES('mc-tf4.item1','gc.input_convoy_id','"mc-cvj"');
INSERT INTO "metadata" VALUES('mc-tf4.item1','gc.kind','"workflow"');
INSERT INTO "metadata" VALUES('mc-tf4.item1','gc.routed_to','"worker"');
INSERT INTO "metadata" VALUES('mc-tf4.item1','gc.var.binding_name','""');
INSERT INTO "metadata" VALUES('mc-tf4.item1','gc.var.binding_prefix','""');
INSERT INTO "metadata" VALUES('mc-tf4.item1','gc.var.convoy_id','"mc-cvj"');
INSERT INTO "metadata" VALUES('mc-tf4.item1','gc.var.issue','"mc-v4q"');
INSERT INTO "metadata" VALUES('mc-tf4.item1','gc.var.rig_name','""');
INSERT INTO "metadata" VALUES('mc-u5p','gc.formula_contract','"graph.v2"');
INSERT INTO "metadata" VALUES('mc-u5p','gc.formula_name','"batch"');
INSERT INTO "metadata" VALUES('mc-u5p','gc.input_convoy_id','"mc-koc"');
INSERT INTO "metadata" VALUES('mc-u5p','gc.kind','"workflow"');
INSERT INTO "metadata" VALUES('mc-u5p','gc.routed_to','"worker"');
INSERT INTO "metadata" VALUES('mc-u5p','gc.var.binding_name','""');
INSERT INTO "metadata" VALUES('mc-u5p','gc.var.binding_prefix','""');
INSERT INTO "metadata" VALUES('mc-u5p','gc.var.convoy_id','"mc-koc"');
INSERT INTO "metadata" VALUES('mc-u5p','gc.var.issue','"mc-v4q"');
INSERT INTO "metadata" VALUES('mc-u5p','gc.var.rig_name','""');
INSERT INTO "metadata" VALUES('mc-v4q','gc.execution_routed_to','"worker"');
INSERT INTO "metadata" VALUES('mc-yvy','session_name','"worker-mc-yvy"');
INSERT INTO "metadata" VALUES('mc-yvy','state','"closed"');
INSERT INTO "metadata" VALUES('mc-yvy','template','"worker"');
CREATE TABLE nudges (
    seq INTEGER PRIMARY KEY,  -- That of the event that asked.
    target TEXT NOT NULL,
    pool TEXT NOT NULL,
    text TEXT NOT NULL,
    delivery TEXT NOT NULL,
    delayed BOOLEAN NOT NULL,
    taken_at REAL NOT NULL
);
CREATE TABLE orders (
    key TEXT PRIMARY KEY,
    timing TEXT NOT NULL,
    retired BOOLEAN NOT NULL,
    paused BOOLEAN NOT NULL,
    pause_unsent BOOLEAN NOT NULL,
    mark REAL NOT NULL,
    event_type TEXT NOT NULL,
    cursor INTEGER NOT NULL,
    trouble TEXT NOT NULL,
    overdue TEXT NOT NULL
);
INSERT INTO "orders" VALUES('greet','cooldown',0,0,0,1798910205.0,'',0,'','');
INSERT INTO "orders" VALUES('health-patrol','cooldown',0,0,0,1798910205.0,'',0,'','');
INSERT INTO "orders" VALUES('prune','cooldown',0,0,0,1798910205.0,'',0,'','');
CREATE TABLE placements (
    run TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    host TEXT NOT NULL
);
CREATE TABLE pools (
    name TEXT PRIMARY KEY,
    rig TEXT NOT NULL,
    provider TEXT NOT NULL,
    cap INTEGER NOT NULL,
    isolated BOOLEAN NOT NULL,
    unpriced BOOLEAN NOT NULL,
    suspended BOOLEAN NOT NULL
);
INSERT INTO "pools" VALUES('(check)','','',8,0,0,0);
INSERT INTO "pools" VALUES('(run)','','',8,0,0,0);
INSERT INTO "pools" VALUES('script','','script',8,0,0,0);
INSERT INTO "pools" VALUES('worker','','script',8,0,0,0);
CREATE TABLE protos (
    bead TEXT PRIMARY KEY REFERENCES beads (id) ON DELETE CASCADE,
    parts JSON NOT NULL
);
CREATE TABLE runs (
    id TEXT PRIMARY KEY REFERENCES beads (id) ON DELETE CASCADE,
    rig TEXT NOT NULL,
    formula TEXT NOT NULL,
    summary TEXT NOT NULL,
    target TEXT NOT NULL,
    parent TEXT NOT NULL,
    graph BOOLEAN NOT NULL,
    tolerant BOOLEAN NOT NULL,
    in_place BOOLEAN NOT NULL,
    budget REAL,
    halt TEXT NOT NULL,
    outcome TEXT NOT NULL,
    reason TEXT NOT NULL,
    revision INTEGER NOT NULL,
    epoch INTEGER NOT NULL,
    tidy BOOLEAN NOT NULL,
    created_at REAL NOT NULL,
    ended_at REAL
);
INSERT INTO "runs" VALUES('mc-gsi','','everything','everything','worker','',1,0,0,NULL,'','','',27,8,0,1.79891020591179180143e+09,NULL);
INSERT INTO "runs" VALUES('mc-4is','','broken','broken','worker','',1,0,0,NULL,'','fail','bad: exit status 1',4,2,1,1.79891020734931087496e+09,1.79891020828582859046e+09);
INSERT INTO "runs" VALUES('mc-u5p','','batch','batch','worker','',1,0,0,NULL,'','','',3,2,0,1.7989102092576885224e+09,NULL);
INSERT INTO "runs" VALUES('mc-tf4.item1','','item','item','worker','mc-u5p',1,0,0,NULL,'','','',3,1,0,1.79891021015500473982e+09,NULL);
CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    pool TEXT NOT NULL,
    mode TEXT NOT NULL,
    provider TEXT NOT NULL,
    base TEXT NOT NULL,
    prices JSON NOT NULL,
    run TEXT NOT NULL,
    step TEXT NOT NULL,
    round INTEGER NOT NULL,
    lane TEXT NOT NULL,
    confined BOOLEAN NOT NULL,
    work_dir TEXT NOT NULL,
    options JSON NOT NULL,
    conversation TEXT NOT NULL,
    draining TEXT NOT NULL,
    stop TEXT NOT NULL,
    revoked BOOLEAN NOT NULL,
    ending TEXT NOT NULL,
    deadline REAL,
    started_at REAL NOT NULL,
    ended_at REAL,
    origin TEXT NOT NULL DEFAULT '',
    prompted_at REAL NOT NULL DEFAULT 0,
    idle_at REAL NOT NULL DEFAULT 0,
    -- Empty unless the store is shared between hosts.
    host TEXT NOT NULL DEFAULT ''
);
INSERT INTO "sessions" VALUES('mc-3dd','worker-mc-3dd','worker','exec','script','exec','{}','mc-gsi','mc-d1l',0,'',0,'/city','{}','','','',0,'exited 0',NULL,1.79891020638015985489e+09,1.79891020707099509243e+09,'',0.0,0.0,'');
INSERT INTO "sessions" VALUES('mc-m1f','worker-mc-m1f','worker','exec','script','exec','{}','mc-gsi','mc-jv5',0,'',0,'/city','{}','','','',0,'exited 0',NULL,1.79891020720147204394e+09,1.79891020729802703862e+09,'',0.0,0.0,'');
INSERT INTO "sessions" VALUES('mc-77e','worker-mc-77e','worker','exec','script','exec','{}','mc-gsi','mc-dqe',0,'',0,'/city','{}','','','',0,'exited 0',NULL,1.79891020723214292527e+09,1.79891020732385659218e+09,'',0.0,0.0,'');
INSERT INTO "sessions" VALUES('mc-5kg','worker-mc-5kg','worker','exec','script','exec','{}','mc-4is','mc-3n1',0,'',0,'/city','{}','','','',0,'exited 1',NULL,1.79891020812692499159e+09,1.7989102082146935463e+09,'',0.0,0.0,'');
INSERT INTO "sessions" VALUES('mc-1j7','worker-mc-1j7','worker','exec','script','exec','{}','mc-gsi','mc-5he',0,'',0,'/city','{}','','','',0,'exited 0',NULL,1.79891020903854751585e+09,1.79891020912020540233e+09,'',0.0,0.0,'');
INSERT INTO "sessions" VALUES('mc-36m','worker-mc-36m','worker','exec','script','exec','{}','mc-gsi','mc-k84',0,'',0,'/city','{}','','','',0,'exited 75',NULL,1.79891020971276783938e+09,1.79891020981586647036e+09,'',0.0,0.0,'');
INSERT INTO "sessions" VALUES('mc-yvy','worker-mc-yvy','worker','exec','script','exec','{}','mc-gsi','mc-830',0,'',0,'/city','{}','','','city stopped',1,'city stopped',NULL,1.79891021006372666358e+09,1.79891021131128954891e+09,'',0.0,0.0,'');
INSERT INTO "sessions" VALUES('mc-joc','worker-mc-joc','worker','exec','script','exec','{}','mc-tf4.item1','mc-5ou',0,'',0,'/city','{}','','','city stopped',1,'city stopped',NULL,1.79891021026688528055e+09,1.79891021139743351934e+09,'',0.0,0.0,'');
CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL  -- JSON
);
INSERT INTO "settings" VALUES('identity','"12b1f012"');
INSERT INTO "settings" VALUES('daily_budget','null');
INSERT INTO "settings" VALUES('worker_pools','[]');
INSERT INTO "settings" VALUES('city_name','"my-city"');
INSERT INTO "settings" VALUES('no_search_attributes','false');
INSERT INTO "settings" VALUES('engine_revision','1');
INSERT INTO "settings" VALUES('attention_told','["f51b429741619144", "2ea4b8547e13407f"]');
CREATE TABLE snapshots (
    run TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    variables JSON NOT NULL,
    formulas JSON NOT NULL,
    scripts JSON NOT NULL
);
INSERT INTO "snapshots" VALUES('mc-gsi','{"rig_name": "", "binding_name": "", "binding_prefix": ""}','{"formulas": {"bond": ["/city/formulas/bond.toml", {"formula": "bond", "type": "expansion", "template": [{"id": "{target}.do", "title": "{target}.do", "description": "", "needs": []}]}]}, "prose": {}, "scripts": {}}','{"": ""}');
INSERT INTO "snapshots" VALUES('mc-4is','{}','{"formulas": {}, "prose": {}, "scripts": {}}','{}');
INSERT INTO "snapshots" VALUES('mc-u5p','{"rig_name": "", "binding_name": "", "binding_prefix": "", "convoy_id": "mc-koc", "issue": "mc-v4q"}','{"formulas": {"item": ["/city/formulas/item.toml", {"formula": "item", "requires": {"formula_compiler": ">=2.0.0"}, "steps": [{"id": "work", "title": "work", "description": "$ await go", "needs": []}]}]}, "prose": {}, "scripts": {}}','{"": ""}');
INSERT INTO "snapshots" VALUES('mc-tf4.item1','{"rig_name": "", "binding_name": "", "binding_prefix": "", "convoy_id": "mc-cvj", "issue": "mc-v4q"}','{"formulas": {}, "prose": {}, "scripts": {}}','{}');
CREATE TABLE spending (
    session TEXT NOT NULL,
    pool TEXT NOT NULL,
    conversation TEXT NOT NULL,
    step TEXT NOT NULL,
    run TEXT NOT NULL,
    top_run TEXT NOT NULL,  -- The run whose budget it counts against.
    input INTEGER NOT NULL,
    cached INTEGER NOT NULL,
    output INTEGER NOT NULL,
    cost REAL,  -- Dollars; NULL if unknown.
    at REAL NOT NULL
);
CREATE TABLE steps (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,  -- Its bead's id, if it has a bead.
    run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    ref TEXT NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    label TEXT NOT NULL,
    owner TEXT NOT NULL,
    round INTEGER NOT NULL,
    scope TEXT NOT NULL,
    teardown BOOLEAN NOT NULL,
    tolerant BOOLEAN NOT NULL,
    budget INTEGER NOT NULL,
    soft BOOLEAN NOT NULL,
    lane TEXT NOT NULL,
    contract TEXT NOT NULL,
    output_required BOOLEAN NOT NULL,
    command BOOLEAN NOT NULL,
    hidden BOOLEAN NOT NULL,
    awaits TEXT NOT NULL,
    state TEXT NOT NULL,
    rounds INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    blocks BOOLEAN NOT NULL,
    result TEXT NOT NULL,
    reason TEXT NOT NULL,
    pool TEXT NOT NULL,
    priority INTEGER NOT NULL,
    due REAL,
    parked TEXT NOT NULL,
    holder TEXT NOT NULL,
    assigned TEXT NOT NULL,
    crashes INTEGER NOT NULL,
    reminded BOOLEAN NOT NULL,
    revision INTEGER NOT NULL,
    released_at REAL,
    ended_at REAL,
    needs JSON NOT NULL,
    after JSON NOT NULL,
    UNIQUE (run, ref)
);
INSERT INTO "steps" VALUES(1,'mc-d1l','mc-gsi','everything.first','first','work','first','',0,'',0,0,1,0,'','plain',1,0,0,'','done',0,'pass',0,'pass','','worker',2,NULL,'','','',0,0,18,1.79891020628654789924e+09,1.79891020713269066807e+09,'[]','[]');
INSERT INTO "steps" VALUES(2,'mc-c6i','mc-gsi','everything.gate-pause','pause','gate','gate-pause','',0,'',0,0,1,0,'','plain',0,0,0,'','done',0,'pass',0,'pass','','',2,NULL,'','','',0,0,23,1.79891020790662598612e+09,1.79891020898562574385e+09,'["mc-d1l", "mc-bzo"]','[]');
INSERT INTO "steps" VALUES(3,'mc-nwh','mc-gsi','everything.flaky.spec','flaky','record','flaky.spec','',0,'',0,0,1,0,'','plain',0,0,0,'','waiting',0,'',0,'','','',2,NULL,'','','',0,0,3,NULL,NULL,'["mc-r9r"]','[]');
INSERT INTO "steps" VALUES(4,'mc-7d8','mc-gsi','everything.checked.spec','checked','record','checked.spec','',0,'',0,0,1,0,'','plain',0,0,0,'','waiting',0,'',0,'','','',2,NULL,'','','',0,0,4,NULL,NULL,'["mc-6vj"]','[]');
INSERT INTO "steps" VALUES(5,'mc-no3','mc-gsi','everything.gate-ship','ship','gate','gate-ship','',0,'',0,0,1,0,'','plain',0,0,0,'','waiting',0,'',0,'','','',2,NULL,'','','',0,0,5,NULL,NULL,'["mc-8rg"]','[]');
INSERT INTO "steps" VALUES(6,'mc-bzo','mc-gsi','everything.first-fanout','first','fanout','first-fanout','',0,'',0,0,1,0,'','plain',0,0,0,'','done',1,'pass',0,'','','',2,NULL,'','','',0,0,6,NULL,1.79891020790662598612e+09,'["mc-d1l"]','[]');
INSERT INTO "steps" VALUES(7,'mc-5he','mc-gsi','everything.pause','pause','work','pause','',0,'',0,0,1,0,'','plain',0,0,0,'','done',0,'pass',0,'pass','','worker',2,NULL,'','','',0,0,24,1.79891020898562574385e+09,1.79891020921108126633e+09,'["mc-c6i", "mc-d1l", "mc-bzo"]','[]');
INSERT INTO "steps" VALUES(8,'mc-k84','mc-gsi','everything.flaky.attempt.1','flaky','work','flaky.attempt.1','mc-r9r',1,'',0,0,1,0,'','attempt',0,0,0,'','done',0,'fail',1,'transient','exit status 75','worker',2,NULL,'','','',0,0,25,1.79891020921108126633e+09,1.79891020993419408803e+09,'["mc-5he"]','[]');
INSERT INTO "steps" VALUES(9,'mc-r9r','mc-gsi','everything.flaky','flaky','retry','flaky','',0,'mc-8rg',0,0,2,0,'','strict',0,0,0,'','waiting',2,'',0,'','','',2,NULL,'','','',0,0,9,NULL,NULL,'["mc-5he"]','[]');
INSERT INTO "steps" VALUES(10,'mc-ilj','mc-gsi','everything.flaky-scope-check','flaky','record','flaky-scope-check','',0,'mc-8rg',0,0,1,0,'','strict',0,0,0,'','waiting',0,'',0,'','','',2,NULL,'','','',0,0,10,NULL,NULL,'["mc-r9r"]','[]');
INSERT INTO "steps" VALUES(11,'mc-7cs','mc-gsi','everything.checked.iteration.1','checked','work','checked.iteration.1','mc-6vj',1,'',0,0,1,0,'','plain',0,0,0,'','waiting',0,'',0,'','','worker',2,NULL,'','','',0,0,11,NULL,NULL,'["mc-r9r"]','[]');
INSERT INTO "steps" VALUES(12,'mc-6vj','mc-gsi','everything.checked','checked','check','checked','',0,'mc-8rg',0,0,2,0,'','strict',0,0,0,'','waiting',1,'',0,'','','(check)',2,NULL,'','','',0,0,12,NULL,NULL,'["mc-r9r"]','[]');
INSERT INTO "steps" VALUES(13,'mc-bnn','mc-gsi','everything.checked-scope-check','checked','record','checked-scope-check','',0,'mc-8rg',0,0,1,0,'','strict',0,0,0,'','waiting',0,'',0,'','','',2,NULL,'','','',0,0,13,NULL,NULL,'["mc-6vj"]','[]');
INSERT INTO "steps" VALUES(14,'mc-8rg','mc-gsi','everything.scope','scope','scope','scope','',0,'',0,0,1,0,'','plain',0,0,0,'','waiting',0,'',0,'','','',2,NULL,'','','',0,0,14,NULL,NULL,'["mc-6vj", "mc-r9r"]','[]');
INSERT INTO "steps" VALUES(15,'mc-9w9','mc-gsi','everything.tidy','tidy','work','tidy','',0,'mc-8rg',1,0,1,0,'','plain',0,0,0,'','waiting',0,'',0,'','','worker',2,NULL,'','','',0,0,15,NULL,NULL,'["mc-8rg"]','["mc-r9r", "mc-6vj"]');
INSERT INTO "steps" VALUES(16,'mc-dnv','mc-gsi','everything.ship','ship','work','ship','',0,'',0,0,1,0,'','plain',0,0,0,'','waiting',0,'',0,'','','worker',2,NULL,'','','',0,0,16,NULL,NULL,'["mc-no3", "mc-8rg"]','[]');
INSERT INTO "steps" VALUES(17,'mc-pcs','mc-gsi','everything.workflow-finalize','workflow-finalize','finalize','workflow-finalize','',0,'',0,0,1,0,'','plain',0,0,0,'','waiting',0,'',0,'','','',2,NULL,'','','',0,0,17,NULL,NULL,'[]','[]');
INSERT INTO "steps" VALUES(18,'mc-dqe','mc-gsi','everything.first.item.1.do','first.item.1.do','work','first.item.1.do','mc-bzo',1,'',0,0,1,0,'','plain',0,0,0,'','done',0,'pass',0,'pass','','worker',2,NULL,'','','',0,0,22,1.79891020716084265706e+09,1.79891020790662598612e+09,'[]','[]');
INSERT INTO "steps" VALUES(19,'mc-jv5','mc-gsi','everything.first.item.2.do','first.item.2.do','work','first.item.2.do','mc-bzo',1,'',0,0,1,0,'','plain',0,0,0,'','done',0,'pass',0,'pass','','worker',2,NULL,'','','',0,0,21,1.79891020716084265706e+09,1.79891020790662598612e+09,'[]','[]');
INSERT INTO "steps" VALUES(20,'mc-3n1','mc-4is','broken.bad','bad','work','bad','',0,'',0,0,1,0,'','plain',0,0,0,'','done',0,'fail',1,'hard','exit status 1','worker',2,NULL,'','','',0,0,4,1.79891020805227375024e+09,1.79891020828582859046e+09,'[]','[]');
INSERT INTO "steps" VALUES(21,'mc-7n4','mc-4is','broken.skipped','skipped','work','skipped','',0,'',0,0,1,0,'','plain',0,0,0,'','done',0,'skipped',1,'','bad did not pass','worker',2,NULL,'','','',0,0,2,NULL,1.79891020828582859046e+09,'["mc-3n1"]','[]');
INSERT INTO "steps" VALUES(22,'mc-34r','mc-4is','broken.workflow-finalize','workflow-finalize','finalize','workflow-finalize','',0,'',0,0,1,0,'','plain',0,0,0,'','done',0,'fail',0,'','bad: exit status 1','',2,NULL,'','','',0,0,3,NULL,1.79891020828582859046e+09,'[]','[]');
INSERT INTO "steps" VALUES(23,'mc-tf4','mc-u5p','batch.each','each','drain','each','',0,'',0,0,1,0,'','plain',0,0,0,'','waiting',1,'',0,'','','',2,NULL,'','','',0,0,1,NULL,NULL,'[]','[]');
INSERT INTO "steps" VALUES(24,'mc-g3i','mc-u5p','batch.workflow-finalize','workflow-finalize','finalize','workflow-finalize','',0,'',0,0,1,0,'','plain',0,0,0,'','waiting',0,'',0,'','','',2,NULL,'','','',0,0,2,NULL,NULL,'[]','[]');
INSERT INTO "steps" VALUES(25,'mc-u5p#mc-tf4.item1','mc-u5p','batch.each.item.1','each','item','each.item.1','mc-tf4',1,'',0,0,1,0,'','plain',0,0,1,'mc-v4q','released',0,'',0,'','','(drain)',2,NULL,'','','',0,0,3,1.7989102099127759933e+09,NULL,'[]','[]');
INSERT INTO "steps" VALUES(26,'mc-830','mc-gsi','everything.flaky.attempt.2','flaky','work','flaky.attempt.2','mc-r9r',2,'',0,0,1,0,'','attempt',0,0,0,'','released',0,'',0,'','','worker',2,NULL,'','','',0,0,27,1.79891020999834704398e+09,NULL,'["mc-5he"]','[]');
INSERT INTO "steps" VALUES(27,'mc-5ou','mc-tf4.item1','item.work','work','work','work','',0,'',0,0,1,0,'','plain',0,0,0,'','released',0,'',0,'','','worker',2,NULL,'','','',0,0,3,1.79891021020626735689e+09,NULL,'[]','[]');
INSERT INTO "steps" VALUES(28,'mc-297','mc-tf4.item1','item.workflow-finalize','workflow-finalize','finalize','workflow-finalize','',0,'',0,0,1,0,'','plain',0,0,0,'','waiting',0,'',0,'','','',2,NULL,'','','',0,0,2,NULL,NULL,'[]','[]');
CREATE TABLE stragglers (
    convoy TEXT PRIMARY KEY REFERENCES beads (id) ON DELETE CASCADE,
    position INTEGER NOT NULL
);
CREATE TABLE terminations (
    execution TEXT PRIMARY KEY,
    at REAL NOT NULL
);
CREATE TABLE waits (
    id TEXT PRIMARY KEY,
    session TEXT NOT NULL,
    name TEXT NOT NULL,
    step TEXT NOT NULL,
    beads JSON NOT NULL,
    any_one BOOLEAN NOT NULL,
    note TEXT NOT NULL,
    state TEXT NOT NULL,
    created_at REAL NOT NULL
);
CREATE TABLE worktrees (
    run TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    host TEXT NOT NULL,
    repository TEXT NOT NULL,
    entry TEXT NOT NULL,
    branch TEXT NOT NULL,
    origin TEXT NOT NULL,
    base TEXT NOT NULL,
    landed BOOLEAN NOT NULL
);
CREATE INDEX beads_open ON beads (rig, priority, position) WHERE status != 'closed';
CREATE INDEX beads_by_assignee ON beads (assignee, status) WHERE assignee != '';
CREATE INDEX beads_in_order ON beads (rig, priority, position);
CREATE INDEX beads_by_status ON beads (status, type);
CREATE INDEX beads_by_age ON beads (created_at);
CREATE INDEX beads_open_by_age ON beads (rig, created_at) WHERE status != 'closed';
CREATE INDEX beads_by_closing ON beads (closed_at) WHERE closed_at IS NOT NULL;
CREATE INDEX metadata_by_value ON metadata (key, substr(value, 1, 64));
CREATE INDEX labels_by_name ON labels (label);
CREATE INDEX dependencies_by_target ON dependencies (target, type);
CREATE INDEX dependencies_in_order ON dependencies (bead, type, position);
CREATE INDEX events_by_time ON events (ts);
CREATE INDEX events_by_type ON events (type, seq);
CREATE INDEX runs_by_age ON runs (created_at);
CREATE INDEX runs_by_end ON runs (ended_at);
CREATE INDEX runs_untidy ON runs (outcome) WHERE NOT tidy;
CREATE INDEX runs_by_parent ON runs (parent) WHERE parent != '';
CREATE INDEX steps_by_revision ON steps (run, revision);
CREATE INDEX steps_by_owner ON steps (owner, round) WHERE owner != '';
CREATE INDEX steps_due ON steps (run, due) WHERE due > 0;
CREATE INDEX steps_parked ON steps (parked) WHERE parked != '';
CREATE INDEX steps_awaiting ON steps (awaits) WHERE awaits != '';
CREATE INDEX steps_on_watch ON steps (run) WHERE awaits != '' AND kind = 'gate';
CREATE INDEX steps_by_end ON steps (run, ended_at, state);
CREATE INDEX steps_by_holder ON steps (holder) WHERE holder != '';
CREATE INDEX steps_released ON steps (pool, priority, position) WHERE state = 'released';
CREATE INDEX sessions_live ON sessions (pool) WHERE ended_at IS NULL;
CREATE INDEX sessions_by_name ON sessions (name, started_at);
CREATE INDEX sessions_by_run ON sessions (run, lane, started_at);
CREATE INDEX sessions_by_age ON sessions (started_at);
CREATE INDEX claims_by_session ON claims (session);
CREATE INDEX claims_by_step ON claims (step);
CREATE INDEX spending_by_time ON spending (at);
CREATE INDEX spending_by_run ON spending (run);
CREATE INDEX spending_by_top_run ON spending (top_run);
CREATE INDEX spending_by_conversation ON spending (conversation);
CREATE INDEX spending_by_session ON spending (session);
CREATE INDEX comments_by_bead ON comments (bead, position);
CREATE INDEX firings_by_order ON firings (key, id);
CREATE INDEX firings_by_state ON firings (key, state, id);
CREATE INDEX firings_by_name ON firings (name, fired_at);
CREATE INDEX firings_open ON firings (id) WHERE ended_at IS NULL;
CREATE INDEX firings_by_run ON firings (run) WHERE run != '';
CREATE INDEX firings_by_workflow ON firings (workflow) WHERE workflow != '';
CREATE INDEX waits_pending ON waits (name) WHERE state = 'pending';
CREATE INDEX waits_by_step ON waits (step) WHERE step != '';
CREATE INDEX excerpts_unfinished ON excerpts (host) WHERE NOT whole;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('events',118);
INSERT INTO "sqlite_sequence" VALUES('firings',3);
COMMIT;
PRAGMA user_version = 1;
PRAGMA journal_mode = WAL;
