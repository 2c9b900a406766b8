"""Writes the command reference and the JSON Schemas: `python -m tools.docs`."""

import json
from pathlib import Path

from tools import reference, schemas

ROOT = Path(__file__).parent.parent


def generated() -> dict[Path, str]:
    files = {ROOT / "docs" / "commands.md": reference.page()}
    for name, schema in schemas.every().items():
        files[ROOT / "schemas" / f"{name}.json"] = json.dumps(schema, indent=2) + "\n"
    return files


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
