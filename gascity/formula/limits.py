"""How far a formula may expand. A few lines can ask for more than any machine holds."""

from dataclasses import dataclass

from gascity.formula.problems import Origin

STEPS = 25_000
DEPENDENCIES = 500_000
CHARACTERS = 100_000_000
NESTING = 16
EXPANSION_DEPTH = 5
DRAIN_UNITS = 10_000


@dataclass
class Budget:
    """What one compilation has made so far."""

    steps: int = 0
    dependencies: int = 0
    characters: int = 0

    def foresee(self, steps: int, origin: Origin) -> None:
        """Refuse now what would be refused once so many more steps were made."""
        if self.steps + steps > STEPS:
            raise origin.error("", f"expands to more than {STEPS:,} steps, which is the limit")

    def add_steps(self, count: int, origin: Origin) -> None:
        self.foresee(count, origin)
        self.steps += count

    def add_dependencies(self, count: int, origin: Origin) -> None:
        self.dependencies += count
        if self.dependencies > DEPENDENCIES:
            raise origin.error(
                "",
                f"expands to more than {DEPENDENCIES:,} dependencies, which is the limit; "
                "put one step between wide stages, for all of the next stage to need",
            )

    def add_characters(self, count: int, origin: Origin) -> None:
        self.characters += count
        if self.characters > CHARACTERS:
            raise origin.error(
                "", f"expands to more than {CHARACTERS:,} characters, which is the limit"
            )
