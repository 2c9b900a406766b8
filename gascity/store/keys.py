"""The metadata keys that runs and workers write. The compiler's are in `formula.keys`."""

OUTCOME = "gc.outcome"
FAILURE_CLASS = "gc.failure_class"
FAILURE_REASON = "gc.failure_reason"
OUTPUT_JSON = "gc.output_json"
REQUIRED_ARTIFACT = "gc.required_artifact"
REQUIRED_ARTIFACTS = "gc.required_artifacts"
ATTEMPT_LOG = "gc.attempt_log"
FAILED_ATTEMPT = "gc.failed_attempt"
FINAL_DISPOSITION = "gc.final_disposition"
TALLY_RESULT = "gc.tally_result"
GATE_DECIDED_BY = "gc.gate_decided_by"
GATE_REASON = "gc.gate_reason"
GATE_MESSAGE = "gc.gate_message"
DRAIN_CONTROL = "gc.drain_control_id"
DRAIN_COUNT = "gc.drain_count"
DRAIN_INDEX = "gc.drain_index"
DRAIN_MEMBER = "gc.drain_member_id"
DRAIN_PARENT_CONVOY = "gc.drain_parent_convoy_id"
DRAIN_RESERVATION = "gc.exclusive_drain_reservation"
ROOT_BEAD_ID = "gc.root_bead_id"
ROUTED_TO = "gc.routed_to"
EXECUTION_ROUTED_TO = "gc.execution_routed_to"
INPUT_CONVOY = "gc.input_convoy_id"
SYNTHETIC = "gc.synthetic"  # On a convoy that was made to hold one bead for a run.
WORKFLOW, MOLECULE = "workflow_id", "molecule_id"  # On a bead that a formula was slung on.
WORK_DIR = "gc.work_dir"
PLAIN_WORK_DIR = "work_dir"
ATTACHED_MOLECULE, ATTACHED_AT = "attached_molecule", "attached_at"
PATROL = "gc.patrol"  # On a patrol's cycle: the proto of the next.
VARIABLE_PREFIX = "gc.var."
OPTION_PREFIX = "opt_"
RESERVED_PREFIX = "gc."

# A merge request's. The first is also left on the bead that it is for.
BRANCH, TARGET, COMMIT, MERGE_COMMIT = "branch", "target", "commit_sha", "merge_commit"
SOURCE_ISSUE, SOURCE_MOLECULE = "source_issue", "source_molecule"
WORKER, PRE_VERIFIED = "worker", "pre_verified"
REJECTION_REASON, REJECTIONS = "rejection_reason", "rejection_count"  # On a bead sent back.

RESULT_KEYS = (OUTCOME, FAILURE_CLASS, FAILURE_REASON, FAILED_ATTEMPT, FINAL_DISPOSITION)
"""What a bead loses when it is opened again."""
