"""The corpus's files. They are input only: no agent CLI that they name is ever started."""

import json
import os
from pathlib import Path

CORPUS = Path(os.environ["GC_CORPUS"]).resolve()
PACKS = CORPUS / "packs"
CORE = PACKS / "gascity/internal/bootstrap/packs/core"
CASES = [json.loads(line) for line in (CORPUS / "cases.jsonl").read_text().splitlines()]
REAL = [case for case in CASES if not case["layers"][-1].startswith("packs/constructs")]
