import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from gascity.cli import main
from tests.corpus.cases import CASES, CORPUS

DIFFERENCES = Path(__file__).parents[1] / "corpus-differences.toml"


def test_the_corpus_check_reports_nothing_wrong(monkeypatch, capsys, tmp_path):
    """Its hundreds of `gc` commands run in process, one at a time, since start-up is most of each."""

    def in_process(command, **options):
        monkeypatch.setattr(sys, "argv", command)
        earlier = capsys.readouterr().out
        with pytest.raises(SystemExit) as ending:
            main.gc()
        said = capsys.readouterr()
        print(earlier, end="")
        return subprocess.CompletedProcess(command, ending.value.code or 0, *said)

    check = runpy.run_path(str(CORPUS / "check"))["main"]
    threads = check.__globals__["ThreadPoolExecutor"]
    check.__globals__["ThreadPoolExecutor"] = lambda _: threads(1)
    monkeypatch.setattr(subprocess, "run", in_process)
    monkeypatch.setattr(sys, "argv", ["check", "--differences", str(DIFFERENCES)])
    monkeypatch.chdir(tmp_path)
    status, report = check(), capsys.readouterr().out
    print(report)
    assert (status, report.startswith(f"{len(CASES)} cases: ")) == (0, True), report
