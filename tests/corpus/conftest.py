"""Tests against real packs. GC_CORPUS names the corpus; without it, none of them is collected."""

import os

collect_ignore_glob = [] if os.environ.get("GC_CORPUS") else ["*.py"]
