"""Which city a rig belongs to, kept per user so that nothing is written into the rig."""

import json
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from gascity.errors import GasCityError
from gascity.files import replace_text


def _directory() -> Path:
    import platformdirs

    return platformdirs.user_state_path("gascity") / "cities"


def register_rigs(city: Path, rigs: Iterable[Path]) -> None:
    """Record the rigs that lie outside `city`. One file per city, so cities never race."""
    outside = sorted(str(rig) for rig in rigs if not rig.is_relative_to(city))
    text = json.dumps({"city": str(city), "rigs": outside})
    # A sandbox may have no home to write to; the next command outside one catches up.
    with suppress(OSError):
        entry = _directory() / f"{zlib.crc32(bytes(city)):08x}-{city.name[:64]}.json"
        if not outside:
            entry.unlink(missing_ok=True)
        elif not entry.exists() or entry.read_bytes() != text.encode():
            entry.parent.mkdir(parents=True, exist_ok=True)
            replace_text(entry, text)


def city_of_rig(here: Path) -> Path | None:
    """The city of the innermost registered rig that holds `here`."""
    cities: dict[Path, list[Path]] = {}
    for entry in sorted(_directory().glob("*.json")):
        with suppress(OSError, ValueError, KeyError, TypeError):
            record = json.loads(entry.read_bytes())
            city = Path(record["city"])
            for rig in map(Path, record["rigs"]):
                if here.is_relative_to(rig) and (city / "city.toml").is_file():
                    cities.setdefault(rig, []).append(city)
    if not cities:
        return None
    rig = max(cities, key=lambda path: len(path.parts))
    if len(cities[rig]) > 1:
        raise GasCityError(
            f"{rig} is a rig of several cities ({', '.join(map(str, cities[rig]))}); "
            "choose one with --city"
        )
    return cities[rig][0]
