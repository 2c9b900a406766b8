from gascity.engine.dispatch import PER_POOL, Dispatch
from gascity.engine.node import Node, Result, State


def offer(dispatch, name, **fields):
    node = Node(id=name, state=State.RELEASED, **{"pool": "p"} | fields)
    dispatch.update(node)
    return node


def taken(dispatch):
    return [node.id for node in dispatch.take()]


def test_a_wide_run_has_a_bounded_number_of_activities_and_the_urgent_go_first():
    dispatch = Dispatch()
    nodes = [offer(dispatch, str(n)) for n in range(PER_POOL + 2)]
    offer(dispatch, "urgent", priority=0)
    first = taken(dispatch)
    assert (first[0], len(first)) == ("urgent", PER_POOL)
    nodes[0].result = Result.PASS
    dispatch.returned(nodes[0])
    assert taken(dispatch) == [str(PER_POOL - 1)]


def test_a_full_pool_does_not_hold_up_another():
    dispatch = Dispatch()
    for n in range(PER_POOL + 5):
        offer(dispatch, str(n))
    offer(dispatch, "other", pool="q")
    assert "other" in taken(dispatch)


def test_a_lane_has_one_activity_at_a_time_and_skips_steps_that_left_it():
    dispatch = Dispatch()
    a, b, _ = (offer(dispatch, name, lane="x") for name in "abc")
    assert taken(dispatch) == ["a"]
    a.result = b.result = Result.PASS
    assert dispatch.update(a)
    assert not dispatch.update(b)
    assert taken(dispatch) == ["c"]


def test_a_step_that_changes_pool_loses_its_activity_and_gets_another():
    dispatch = Dispatch()
    node = offer(dispatch, "a")
    dispatch.take()
    node.pool = "q"
    assert dispatch.update(node)
    assert [(n.id, n.pool) for n in dispatch.take()] == [("a", "q")]
