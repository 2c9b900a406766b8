"""A prompt that behaves like an agent CLI's, and records each message that it takes."""

import json
import os
import sys
import tty
from pathlib import Path

manner = sys.argv[1]
Path("started.json").write_text(json.dumps({"argv": sys.argv[2:], "env": dict(os.environ)}))
tty.setraw(0)
sys.stdin.reconfigure(encoding="utf-8", newline="\n")
sys.stdout.reconfigure(encoding="utf-8", newline="\n")


def show(text):
    print(text, end="", flush=True)


def record(message):
    with Path("taken.jsonl").open("a") as file:
        print(json.dumps(message), file=file)


show("ready\r\n> ")
draft, pasting = "", False
enters_to_miss = {"slow": 1, "stuck": 99}.get(manner, 0)
while key := sys.stdin.read(1):
    if key == "\x1b":
        pasting = sys.stdin.read(5) == "[200~"
        if not pasting and manner == "late-dialog":
            show("\r\nDelete everything?\r\n\r\n")
    elif key == "\r" and not pasting and enters_to_miss:
        enters_to_miss -= 1
    elif key == "\r" and not pasting:
        record(draft)
        draft = ""
        show("\r\nthinking\r\n> ")
    elif manner != "dialog":
        draft += key
        show(key.replace("\n", "\r\n  "))
