"""The tables of a formula's file.

A field is a key of the file unless it has `init=False`; those are the compiler's own.
"""

from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar, dataclass_transform

from gascity.formula.problems import Origin
from gascity.formula.recipe import Control, Gate, Guard, WaitsFor

Scalar = Annotated[str, "a number or a boolean is read as its text"]
Hold = Gate | WaitsFor | Guard
T = TypeVar("T")


@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(field,))
def table(cls: type[T]) -> type[T]:
    """A dataclass with nothing but `__init__`, since each generated method slows the import."""
    return dataclass(kw_only=True, eq=False, repr=False)(cls)


@table
class Located:
    origin: Origin = field(default=Origin(), init=False)


@table
class VarSpec(Located):
    description: str = ""
    default: Scalar | None = None
    required: bool = False
    required_unless: tuple[str, ...] = ()
    enum: tuple[Scalar, ...] = ()
    pattern: str = ""
    type: str = ""


@table
class GateSpec:
    type: str = ""
    id: Scalar = ""
    timeout: str = ""


@table
class LoopSpec:
    count: int | None = None
    range: str = ""
    until: str = ""
    max: int | None = None
    var: str = ""
    body: "tuple[Draft, ...]" = ()


@table
class ScriptSpec:
    mode: str = ""
    path: str = ""
    timeout: str = ""


@table
class CheckSpec:
    max_attempts: int = 0
    check: ScriptSpec | None = None


@table
class RetrySpec:
    max_attempts: int = 0
    on_exhausted: str = ""


@table
class DrainItemSpec:
    single_lane: bool = False


@table
class DrainSpec:
    formula: str = ""
    context: str = ""
    member_access: str = ""
    max_units: int | None = None
    on_item_failure: str = ""
    continuation_group: str = ""
    item: DrainItemSpec = field(default_factory=DrainItemSpec)


@table
class OnCompleteSpec:
    for_each: str = ""
    bond: str = ""
    vars: dict[str, Scalar] = field(default_factory=dict)
    parallel: bool = False
    sequential: bool = False


@table
class TallySpec:
    mode: str = ""
    vote_field: str = ""


# With so many fields, a dict for each would take a large formula out of the processor's cache.
@dataclass(kw_only=True, eq=False, repr=False, slots=True)
class Draft(Located):
    """A step on its way from the file to the recipe. It names other steps by their `id`.

    Copies share their dicts, so a pass assigns a new one and never changes one in place.
    """

    id: str = ""
    title: str = ""
    description: str = ""
    description_file: str = ""
    notes: str = ""
    type: str = ""
    priority: int | None = None
    tags: tuple[str, ...] = ()
    labels: Any = None
    metadata: dict[str, str] = field(default_factory=dict)
    needs: tuple[str, ...] = ()
    depends_on: tuple[str, ...] = ()
    condition: str = ""
    children: "tuple[Draft, ...]" = ()
    assignee: str = ""
    expand: str = ""
    expand_vars: dict[str, Scalar] = field(default_factory=dict)
    loop: LoopSpec | None = None
    waits_for: str = ""
    gate: GateSpec | None = None
    check: CheckSpec | None = None
    ralph: CheckSpec | None = None
    retry: RetrySpec | None = None
    drain: DrainSpec | None = None
    on_complete: OnCompleteSpec | None = None
    tally: TallySpec | None = None
    run: str | None = None
    timeout: str = ""

    name: str = field(default="", init=False)
    """The id as authored."""
    local: dict[str, str] = field(default_factory=dict, init=False)
    """The variables of the loops and expansions that made it."""
    holds: tuple[Hold, ...] = field(default=(), init=False)
    """What it waits for besides its needs."""
    group: bool = field(default=False, init=False)
    """It only stands for its children: the iterations of a loop, or the steps of an expansion."""
    generated: bool = field(default=False, init=False)
    """The compiler made it to serve the step that it is named after."""
    hidden: bool = field(default=False, init=False)
    control: Control | None = field(default=None, init=False)
    parent: str = field(default="", init=False)
    round_of: str = field(default="", init=False)
    scope: str = field(default="", init=False)
    teardown: bool = field(default=False, init=False)
    reads: dict[str, str] = field(default_factory=dict, init=False)


Steps = tuple[Draft, ...]


@table
class AdviceStep(Located):
    id: str = ""
    title: str = ""
    description: str = ""
    type: str = ""
    args: Any = None
    output: Any = None


@table
class Around:
    before: tuple[AdviceStep, ...] = ()
    after: tuple[AdviceStep, ...] = ()


@table
class Advice(Located):
    target: str = ""
    before: AdviceStep | None = None
    after: AdviceStep | None = None
    around: Around = field(default_factory=Around)


@table
class BranchRule(Located):
    from_: str = ""
    steps: tuple[str, ...] = ()
    join: str = ""


@table
class GateRule(Located):
    before: str = ""
    condition: str = ""


@table
class ExpandRule(Located):
    target: str = ""
    with_: str = ""
    vars: dict[str, Scalar] = field(default_factory=dict)


@table
class MapRule(Located):
    select: str = ""
    with_: str = ""
    vars: dict[str, Scalar] = field(default_factory=dict)


@table
class BondPoint(Located):
    id: str = ""
    description: str = ""
    after_step: str = ""
    before_step: str = ""
    parallel: bool = False


@table
class Hook(Located):
    trigger: str = ""
    attach: str = ""
    at: str = ""
    vars: dict[str, Scalar] = field(default_factory=dict)


@table
class Compose:
    branch: tuple[BranchRule, ...] = ()
    gate: tuple[GateRule, ...] = ()
    expand: tuple[ExpandRule, ...] = ()
    map: tuple[MapRule, ...] = ()
    aspects: tuple[str, ...] = ()
    bond_points: tuple[BondPoint, ...] = ()
    hooks: tuple[Hook, ...] = ()


@table
class Requires:
    formula_compiler: str = ""


@table
class Formula(Located):
    formula: str = ""
    description: str = ""
    type: str = "workflow"
    requires: Requires = field(default_factory=Requires)
    contract: str = ""
    extends: tuple[str, ...] = ()
    vars: dict[str, VarSpec] = field(default_factory=dict)
    steps: Steps = ()
    template: Steps = ()
    compose: Compose | None = None
    advice: tuple[Advice, ...] = ()
    pointcuts: Any = None
    phase: str = ""
    pour: bool = False
    catalog: Any = None
    metadata: dict[str, Any] = field(default_factory=dict)

    graph: bool = field(default=False, init=False)
    """Whether it, or a formula that it extends, asks for the v2 contract."""
