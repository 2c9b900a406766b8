"""What the manual says each key of a file means, for an editor to show."""

import re
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"


def meanings(*sections: str) -> dict[str, str]:
    """From the tables that end in a column "Meaning", in sections given as `PAGE#Heading`."""
    found: dict[str, str] = {}
    for section in sections:
        page, _, heading = section.partition("#")
        parts = re.split(r"(?m)^#+ (.*)\n", (DOCS / page).read_text(encoding="utf-8"))
        text = parts[parts.index(heading) + 1]
        for table in re.findall(r"(?m)\| Meaning \|\n((?:\|.*\n)+)", text):
            for row in table.splitlines()[1:]:
                keys, *middle, meaning = (cell.strip() for cell in row.split("|")[1:-1])
                default = f"Default: {middle[0]}" if middle and middle[0] else ""
                said = ". ".join(filter(None, [meaning, default]))
                said = re.sub(r"\[([^][]*)\]\([^)]*\)", r"\1", said)
                if said and not said.startswith("See "):
                    found |= dict.fromkeys(re.findall(r"`(\w+)`", keys), said[0].upper() + said[1:])
    return found
