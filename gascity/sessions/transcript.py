"""Reads a session's output as it grows, in bounded memory."""

import re
from collections.abc import Iterator
from pathlib import Path

from gascity.city.model import Provider
from gascity.sessions.process import Process, tail
from gascity.sessions.providers.adapter import Adapter, Report
from gascity.sessions.providers.table import adapter_for
from gascity.store.sessions import Mode, Session

LONGEST_LINE = 8 << 20
RECENT = 512 << 10
"""How much of a log is read to show its end."""
_SIDEWAYS = re.compile(r"\x1b\[\d*[CG]")
_DOWNWARDS = re.compile(r"\x1b\[[\d;]*[BH]")
_ESCAPE = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|[\]P][^\x07\x1b]*(\x07|\x1b\\)|[ -/]*[0-~])|\r")


def adapter_of(session: Session) -> Adapter:
    return adapter_for(Provider(name=session.provider, base=session.base, command=""))


class Log:
    def __init__(self, path: Path, *, last: int = 0) -> None:
        self._path = path
        self._offset = max(0, path.stat().st_size - last) if last and path.exists() else 0

    def lines(self, *, final: bool) -> Iterator[str]:
        """Those that are new. One that is unfinished is left for later, unless this is `final`."""
        if self._path.exists():
            with self._path.open("rb") as log:
                log.seek(self._offset)
                while line := log.readline(LONGEST_LINE):
                    if not final and len(line) < LONGEST_LINE and not line.endswith(b"\n"):
                        break
                    self._offset += len(line)
                    yield line.decode(errors="replace")


class Reading:
    """A session's output as a person would want to read it."""

    def __init__(self, session: Session, process: Process, *, last: int = 0) -> None:
        self._session = session
        self._stdout = Log(process.stdout, last=last)
        self._stderr = Log(process.stderr, last=last)

    def lines(self, *, final: bool = True) -> Iterator[str]:
        for line in self._stdout.lines(final=final):
            if self._session.mode is Mode.HEADLESS:
                yield from adapter_of(self._session).render(line).splitlines()
            elif self._session.mode is Mode.INTERACTIVE:
                drawn = _ESCAPE.sub("", _DOWNWARDS.sub("\n", _SIDEWAYS.sub(" ", line)))
                yield from filter(str.strip, drawn.splitlines())
            else:
                yield line.rstrip("\n")
        yield from (line.rstrip("\n") for line in self._stderr.lines(final=final))


class Transcript:
    """How a headless turn stands."""

    def __init__(self, session: Session, process: Process) -> None:
        self._process = process
        self._reader = adapter_of(session).reader(process.directory)
        self._log = Log(process.stdout)

    def report(self, exit_code: int | None = None) -> Report:
        for line in self._log.lines(final=exit_code is not None):
            self._reader.feed(line)
        return self._reader.report(exit_code, tail(self._process.stderr, 4096))
