"""Reads a headless model's output as it grows, in bounded memory."""

from gascity.city.model import Provider
from gascity.sessions.process import Process, tail
from gascity.sessions.providers.adapter import Adapter, Report
from gascity.sessions.providers.table import adapter_for
from gascity.store.sessions import Session

LONGEST_LINE = 8 << 20


def adapter_of(session: Session) -> Adapter:
    return adapter_for(Provider(name=session.provider, base=session.base, command=""))


class Transcript:
    def __init__(self, session: Session, process: Process) -> None:
        self._process = process
        self._reader = adapter_of(session).reader()
        self._offset = 0

    def report(self, exit_code: int | None = None) -> Report:
        if self._process.stdout.exists():
            with self._process.stdout.open("rb") as log:
                log.seek(self._offset)
                while line := log.readline(LONGEST_LINE):
                    if exit_code is None and len(line) < LONGEST_LINE and not line.endswith(b"\n"):
                        break
                    self._offset += len(line)
                    self._reader.feed(line.decode(errors="replace"))
        return self._reader.report(exit_code, tail(self._process.stderr, 4096))
