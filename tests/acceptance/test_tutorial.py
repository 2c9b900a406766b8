"""Replays the transcripts of the formulas tutorial. Ids differ from run to run, so each stands for
whichever id first appears in its place."""

import json
import re
import shlex
import shutil

from tests.formulas import check, step, steps
from tests.harness import AGENT

REQUIRES = '[requires]\nformula_compiler = ">=2.0.0"\n'

PANCAKES = {
    "dry": ("Mix dry ingredients",),
    "wet": ("Mix wet ingredients",),
    "combine": ("Combine wet and dry", "dry", "wet"),
    "cook": ("Cook the pancakes", "combine"),
    "serve": ("Serve", "cook"),
}

FORMULAS = {
    "greeting": """
[vars]
name = "world"

[[steps]]
id = "say-hello"
title = "Say hello to {{name}}"
""",
    "feature-work": """
[vars.title]
description = "What this feature is about"
required = true

[vars.branch]
description = "Target branch"
default = "main"

[vars.priority]
description = "How urgent is this"
default = "normal"
enum = ["low", "normal", "high", "critical"]

[[steps]]
id = "implement"
title = "Implement {{title}}"
description = "Work on {{title}} against {{branch}} (priority: {{priority}})"
""",
    "deploy-flow": """
[vars]
env = "dev"

[[steps]]
id = "build"
title = "Build"

[[steps]]
id = "deploy"
title = "Deploy to staging"
condition = "{{env}} == staging"
""",
    "retry-deploy": """
[[steps]]
id = "retries"
title = "Attempt deployment"

[steps.loop]
count = 3

[[steps.loop.body]]
id = "attempt"
title = "Try to deploy"
""",
    "poll-until": """
[[steps]]
id = "poll"
title = "Poll for readiness"

[steps.loop]
until = "probe.status == 'complete'"
max = 5

[[steps.loop.body]]
id = "probe"
title = "Probe the endpoint"
""",
    "checked": """
[[steps]]
id = "implement"
title = "Implement the feature"

[steps.check]
max_attempts = 2

[steps.check.check]
mode = "exec"
path = "scripts/verify.sh"
timeout = "30s"
""",
}

TRANSCRIPT = """\
$ gc formula show pancakes
Formula: pancakes
Description: Make pancakes from scratch

Steps (6):
  ├── pancakes.dry: Mix dry ingredients
  ├── pancakes.wet: Mix wet ingredients
  ├── pancakes.combine: Combine wet and dry [needs: pancakes.dry, pancakes.wet]
  ├── pancakes.cook: Cook the pancakes [needs: pancakes.combine]
  ├── pancakes.serve: Serve [needs: pancakes.cook]
  └── pancakes.workflow-finalize: Finalize workflow [needs: pancakes.serve]
$ gc agent add --name worker
Scaffolded agent 'worker'
$ gc sling mayor pancakes --formula
Started workflow mc-btj (formula "pancakes") → mayor
$ gc formula cook pancakes
Root: mc-79s
Created: 7
pancakes -> mc-79s
pancakes.combine -> mc-265
pancakes.cook -> mc-nia
pancakes.dry -> mc-b8g
pancakes.serve -> mc-k3q
pancakes.wet -> mc-0ez
pancakes.workflow-finalize -> mc-9vb
$ gc sling worker mc-79s
Auto-convoy mc-ygc
Slung mc-79s → worker
$ gc formula cook greeting --var name="Alice"
Root: mc-tmf
Created: 3
greeting -> mc-tmf
greeting.say-hello -> mc-oyr
greeting.workflow-finalize -> mc-5x2
$ gc formula cook greeting
Root: mc-h2g
Created: 3
greeting -> mc-h2g
greeting.say-hello -> mc-9qb
greeting.workflow-finalize -> mc-gxo
$ gc formula show greeting --var name="Alice"
Formula: greeting

Variables:
  {{name}}:  (default=world)

Steps (2):
  ├── greeting.say-hello: Say hello to Alice
  └── greeting.workflow-finalize: Finalize workflow [needs: greeting.say-hello]
$ gc formula cook feature-work --var title="Auth overhaul" --var branch="develop"
Root: mc-qnf
Created: 3
feature-work -> mc-qnf
feature-work.implement -> mc-35h
feature-work.workflow-finalize -> mc-2fp
$ gc formula cook feature-work --var title="Auth overhaul" --var priority="critical"
Root: mc-d1s
Created: 3
feature-work -> mc-d1s
feature-work.implement -> mc-ej5
feature-work.workflow-finalize -> mc-6gi
$ gc formula show feature-work --var title="Auth system"
Formula: feature-work

Required vars:
  {{title}}: What this feature is about

Optional vars:
  {{branch}}: Target branch (default=main)
  {{priority}}: How urgent is this (default=normal)

Steps (2):
  ├── feature-work.implement: Implement Auth system
  └── feature-work.workflow-finalize: Finalize workflow [needs: feature-work.implement]
$ gc formula show deploy-flow --var env=dev
Formula: deploy-flow

Variables:
  {{env}}:  (default=dev)

Steps (2):
  ├── deploy-flow.build: Build
  └── deploy-flow.workflow-finalize: Finalize workflow [needs: deploy-flow.build]
$ gc formula show deploy-flow --var env=staging
Formula: deploy-flow

Variables:
  {{env}}:  (default=dev)

Steps (3):
  ├── deploy-flow.build: Build
  ├── deploy-flow.deploy: Deploy to staging
  └── deploy-flow.workflow-finalize: Finalize workflow [needs: deploy-flow.build, deploy-flow.deploy]
$ gc formula show retry-deploy
Formula: retry-deploy

Steps (4):
  ├── retry-deploy.retries.iter1.attempt: Try to deploy
  ├── retry-deploy.retries.iter2.attempt: Try to deploy [needs: retry-deploy.retries.iter1.attempt]
  ├── retry-deploy.retries.iter3.attempt: Try to deploy [needs: retry-deploy.retries.iter2.attempt]
  └── retry-deploy.workflow-finalize: Finalize workflow [needs: retry-deploy.retries.iter3.attempt]
$ gc formula show poll-until
Formula: poll-until

Steps (2):
  ├── poll-until.poll.iter1.probe: Probe the endpoint
  └── poll-until.workflow-finalize: Finalize workflow [needs: poll-until.poll.iter1.probe]
$ gc formula show checked
Formula: checked

Steps (4):
  ├── checked.implement.spec: Step spec for Implement the feature (spec)
  ├── checked.implement.iteration.1: Implement the feature
  ├── checked.implement: Implement the feature [needs: checked.implement.iteration.1]
  └── checked.workflow-finalize: Finalize workflow [needs: checked.implement]
"""

ID = r"mc-[a-z0-9]+"


def replay(city, transcript):
    """Returns the real id for each of the transcript's."""
    ids = {}

    def real(text):
        return re.sub(ID, lambda found: ids[found[0]], text)

    for entry in transcript.split("$ ")[1:]:
        command, _, expected = entry.partition("\n")
        said = city.command(*shlex.split(real(command))).stdout
        for shown, made in zip(re.findall(ID, expected), re.findall(ID, said), strict=True):
            ids.setdefault(shown, made)
        assert said == real(expected), command
    assert len(set(ids.values())) == len(ids)
    return ids


def test_the_tutorial_prints_what_it_shows_and_its_runs_pass(city):
    shutil.rmtree(city.root)
    city.gc("init", city.root, "--default-provider", "script", cwd=city.root.parent)
    assert not city.json("status")["running"]
    agent = city.write("agent.sh", AGENT)
    city.configure(
        f'[providers.script]\nbase = "builtin:exec"\ncommand = "sh"\nargs = [{json.dumps(str(agent))}]'
    )
    city.write("scripts/verify.sh", '#!/bin/sh\n[ "$GC_ITERATION" = 2 ]\n', executable=True)
    pancakes = steps(
        *(step(name, "", *needs, title=title) for name, (title, *needs) in PANCAKES.items())
    )
    city.write(
        "formulas/pancakes.toml",
        f'formula = "pancakes"\ndescription = "Make pancakes from scratch"\n{pancakes}\n{REQUIRES}',
    )
    city.gc("start")

    listed = city.gc("formula", "list").stdout.splitlines()
    assert (listed[0], listed[-1], listed) == ("mol-do-work", "pancakes", sorted(listed))
    for name, text in FORMULAS.items():
        city.write(f"formulas/{name}.toml", f'formula = "{name}"\n\n{REQUIRES}{text}')
    ids = replay(city, TRANSCRIPT)

    for root in (ids["mc-btj"], ids["mc-79s"]):
        assert city.outcome(root) == "pass"
        assert (sorted(city.launches(root)[:2]), city.launches(root)[2:]) == (
            ["dry", "wet"],
            ["combine", "cook", "serve"],
        )
    assert [city.bead(ids[shown]).title for shown in ("mc-oyr", "mc-9qb")] == [
        "Say hello to Alice",
        "Say hello to world",
    ]
    assert (
        city.bead(ids["mc-ej5"]).description
        == "Work on Auth overhaul against main (priority: critical)"
    )
    assert city.launches(ids["mc-tmf"]) == []
    for formula, launches in {
        "retry-deploy": ["attempt"] * 3,
        "poll-until": ["probe"],
        "checked": ["implement"] * 2,
    }.items():
        root = city.sling(formula)
        assert (city.outcome(root), city.launches(root)) == ("pass", launches)


def test_a_need_on_a_parent_waits_for_that_step_and_not_for_its_children(town):
    children = [step("api", "await frontend"), step("db")]
    root = town.run(
        steps(
            step("backend", children=children), step("frontend", "touch $notes/frontend", "backend")
        )
    )
    assert town.outcomes(root) == dict.fromkeys(
        ["backend", "backend.api", "backend.db", "frontend"], "pass"
    )
    assert town.bead(root, "backend").type == "epic"


def test_a_check_without_requires_is_refused_with_the_cure(city):
    formula = city.formula(steps(step("a", check=check("x"))), head="")
    assert (
        '[requires] formula_compiler = ">=2.0.0"'
        in city.gc("formula", "show", formula, code=1).stderr
    )
