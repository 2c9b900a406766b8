"""Stands in for Claude Code: its headless stream, its terminal screen and its transcript.

Each message is noted in $NOTES/turns. Its lines that start with "$ " are then run as a shell script.
A line in $NOTES/refusals makes one turn fail instead: "401", or "429 SECONDS-UNTIL-RESET".
"""

import json
import os
import queue
import re
import subprocess
import sys
import threading
import time
import tty
import uuid
from pathlib import Path

USAGE = {"input_tokens": 1000, "cache_read_input_tokens": 200, "output_tokens": 50}
COST = 0.25

notes = Path(os.environ["NOTES"])
flags = dict(word.partition("=")[::2] for word in sys.argv[1:])
conversation = flags.get("--resume") or str(uuid.uuid4())
transcript = notes / f"{conversation}.jsonl"


def append(file, record):
    with file.open("a") as log:
        log.write(json.dumps(record) + "\n")


def emit(**event):
    print(json.dumps(event), flush=True)


def next_refusal():
    file = notes / "refusals"
    first, *rest = (file.read_text().splitlines() if file.exists() else []) or [""]
    if first:
        file.write_text("\n".join(rest))
    return first.split()


def take_turn(prompt, refusal):
    """Returns the model's reply."""
    turn = {"prompt": prompt, "conversation": conversation, "flags": flags, "cwd": str(Path.cwd())}
    append(notes / "turns", turn | {"env": dict(os.environ)})
    append(transcript, {"type": "user"})
    if refusal:
        error = {"401": "authentication_failed", "429": "rate_limit"}[refusal[0]]
        message = {"id": uuid.uuid4().hex, "model": "<synthetic>"}
        reply = {"type": "assistant", "error": error, "message": message}
    else:
        bead = re.findall(r"^Bead: (\S+)|while bead (\S+)", prompt, re.M)
        script = 'await() { until [ -e "$NOTES/$1" ]; do sleep 0.05; done; }\n'
        script += "\n".join(re.findall(r"^\$ (.*)", prompt, re.M))
        env = os.environ | {"bead": "".join(bead[-1]) if bead else ""}
        said = subprocess.run(["sh", "-c", script], env=env, input=b"", capture_output=True)
        content = [{"type": "text", "text": f"Done. {(said.stdout + said.stderr).decode()}"}]
        message = {"id": uuid.uuid4().hex, "content": content, "usage": USAGE}
        reply = {"type": "assistant", "message": message}
    append(transcript, reply)
    return reply


def headless():
    if "--resume" in flags and not transcript.exists():
        emit(type="result", is_error=True, errors=["No conversation found"])
        sys.exit(1)
    emit(type="system", subtype="init", session_id=conversation)
    refusal = next_refusal()
    if refusal[1:]:
        limit = {"status": "rejected", "resetsAt": time.time() + float(refusal[1])}
        emit(type="rate_limit_event", rate_limit_info=limit)
    emit(**take_turn(sys.stdin.read(), refusal))
    so_far = COST * transcript.read_text().count('"usage"')
    status = {"api_error_status": int(refusal[0])} if refusal else {"usage": USAGE}
    emit(type="result", is_error=bool(refusal), total_cost_usd=so_far, **status)
    sys.exit(bool(refusal))


def draw(above, typed=""):
    rule = "─" * 40
    sys.stdout.write(f"\x1b[2J\x1b[H{above}\r\n{rule}\r\n❯ {typed}\x1b7\r\n{rule}\x1b8")
    sys.stdout.flush()


def interactive():
    hook = json.loads(Path(flags["--settings"]).read_text())["hooks"]["SessionStart"][0]["hooks"][0]
    start = json.dumps({"session_id": conversation, "transcript_path": str(transcript)})
    subprocess.run(hook["command"], shell=True, input=start, text=True)
    tty.setraw(0)
    draw("Welcome")
    typed, messages = b"", queue.Queue()
    threading.Thread(target=work_through, args=(messages,), daemon=True).start()
    while chunk := os.read(0, 65536):
        typed += chunk
        if typed.endswith(b"\x1b[201~"):
            draw("", "[Pasted text]")
        elif typed.endswith(b"\r"):
            draw("* Working…")
            messages.put(re.sub(r"\x1b\[20[01]~", "", typed.decode()).strip())
            typed = b""


def work_through(messages):
    """Like the real CLI, it queues what is sent while it is busy."""
    while True:
        reply = take_turn(messages.get(), next_refusal())
        if messages.empty():
            draw(reply.get("error") or " ".join(reply["message"]["content"][0]["text"].split()))


if __name__ == "__main__":
    headless() if "--print" in flags else interactive()
