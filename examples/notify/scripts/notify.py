"""Shows the event on stdin as a desktop notification.

Its message may quote a title or an agent's output, so it is passed as an argument of its own and
never through a shell or into a script.
"""

import html
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

APPLESCRIPT = """on run argv
display notification (item 2 of argv) with title (item 1 of argv)
end run"""

title = f"Gas City: {Path(os.environ['GC_CITY']).name}"
message = json.load(sys.stdin).get("message", "").replace("\0", "")[:500]

if shutil.which("notify-send"):
    # It reads markup and backslash escapes in the body.
    body = html.escape(message, quote=False).replace("\\", "\\\\")
    command = ["notify-send", "--", title, body]
elif shutil.which("osascript"):
    command = ["osascript", "-e", APPLESCRIPT, title, message]
else:
    sys.exit("notify: neither notify-send nor osascript is on the orchestrator's PATH")
sys.exit(subprocess.run(command).returncode)
