"""Which logic a running workflow was started with.

Raise the number whenever a change would make a recorded history replay differently, and record
new histories (see docs/development.md). The next orchestrator then restarts every open workflow
from the store, so no code has to keep an old history replaying.
"""

ENGINE_REVISION = 2
