DIAMOND = """
    [[steps]]
    id = "left"
    title = "Left"
    description = "$ touch $notes/left; await right"
    [[steps]]
    id = "right"
    title = "Right"
    description = "$ touch $notes/right; await left"
    [[steps]]
    id = "join"
    title = "Join"
    needs = ["left", "right"]
"""


def test_ready_steps_run_at_the_same_time_and_their_dependent_after(town):
    root = town.run(DIAMOND)
    assert sorted(town.launches(root)[:2]) == ["left", "right"]
    assert town.launches(root)[2:] == ["join"]
    assert town.bead(root).metadata["gc.outcome"] == "pass"
    assert town.bead(root, "workflow-finalize").status == "closed"
