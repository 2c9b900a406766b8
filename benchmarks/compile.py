"""How the time to compile a formula grows with its size. Run: python benchmarks/compile.py"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from gascity.formula.compiler import compile_formula
from gascity.formula.library import Layers

HEAD = 'formula = "sized"\n[requires]\nformula_compiler = ">=2.0.0"\n'


def chain(size: int, extra: str = "") -> str:
    steps = (
        f'[[steps]]\nid = "s{n}"\ntitle = "Step {n}"\ndescription = "Do part {n} of {{{{job}}}}."\n'
        + (f'needs = ["s{n - 1}"]\n' if n else "")
        + extra
        for n in range(size)
    )
    return HEAD + "".join(steps)


def loop(size: int) -> str:
    return HEAD + (
        f'[[steps]]\nid = "rep"\ntitle = "Repeat"\n[steps.loop]\nrange = "1..{size}"\nvar = "n"\n'
        '[[steps.loop.body]]\nid = "part"\ntitle = "Part {n}"\n'
    )


SHAPES: dict[str, Callable[[int], str]] = {
    "chain": chain,
    "loop": loop,
    "retries": lambda size: chain(size // 3, "retry = { max_attempts = 3 }\n"),
}


def seconds_to_compile(text: str, repeats: int = 5) -> float:
    """The least processor time, reading the file included."""
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "sized.toml").write_text(text)
        times = []
        for _ in range(repeats):
            start = time.process_time()
            compile_formula(Layers([Path(directory)]), "sized", {})
            times.append(time.process_time() - start)
    return min(times)


def print_growth(size: int = 1026) -> None:
    print(f"{'shape':8} {size:>7,} steps {size * 10:>7,} steps   ratio")
    for name, shape in SHAPES.items():
        small, large = seconds_to_compile(shape(size)), seconds_to_compile(shape(size * 10))
        print(f"{name:8} {small:11.3f} s {large:11.3f} s {large / small:7.1f}")


if __name__ == "__main__":
    print_growth()
