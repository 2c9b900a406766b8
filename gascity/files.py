"""Reads the files that users write, and replaces files whole."""

import os
from pathlib import Path
from typing import Any

from gascity.errors import GasCityError


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise GasCityError(
            f"{path}: not UTF-8 text (byte {error.start}); save it as UTF-8"
        ) from None
    except OSError as error:
        raise GasCityError(f"{path}: {error.strerror}") from None


def read_toml(path: Path) -> dict[str, Any]:
    import tomli  # Unlike tomllib it reads TOML 1.1, which upstream's files may use.

    try:
        return tomli.loads(read_text(path))
    except tomli.TOMLDecodeError as error:
        line = error.doc.split("\n")[error.lineno - 1].strip()[:80]
        raise GasCityError(
            f"{path}: invalid TOML at line {error.lineno}, column {error.colno}: {error.msg}"
            + (f": {line}" if line else "")
        ) from None
    except RecursionError:
        raise GasCityError(f"{path}: invalid TOML: nested too deeply") from None


def replace_text(path: Path, text: str) -> None:
    """Write so that a reader, or a crash, finds the old text or the new and never a part."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    draft.write_text(text, encoding="utf-8", newline="")
    if path.exists():
        draft.chmod(path.stat().st_mode)
    draft.replace(path)
