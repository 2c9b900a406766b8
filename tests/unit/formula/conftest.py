import pytest
import tomli_w

from gascity.errors import GasCityError
from gascity.formula.compiler import compile_formula
from gascity.formula.library import Layers


class Shelf:
    """A pack's formulas directory. The formula under test is called `f`."""

    def __init__(self, pack):
        self.directory = pack / "formulas"
        self.directory.mkdir(parents=True)
        self.library = Layers([self.directory])

    def write(self, name, *steps, v2=True, **keys):
        document = {"formula": name, **keys}
        if v2:
            document.setdefault("requires", {"formula_compiler": ">=2.0.0"})
        if steps:
            document["template" if keys.get("type") == "expansion" else "steps"] = list(steps)
        (self.directory / f"{name}.toml").write_text(tomli_w.dumps(document))

    def file(self, path, text):
        file = self.directory / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return file.resolve()

    def compile(self, *steps, given=None, **keys):
        if steps or keys:
            self.write("f", *steps, **keys)
        return compile_formula(self.library, "f", given or {})

    def refusal(self, *steps, **keys):
        with pytest.raises(GasCityError) as raised:
            self.compile(*steps, **keys)
        return str(raised.value).replace(f"{self.directory}/", "")


@pytest.fixture
def shelf(tmp_path):
    return Shelf(tmp_path / "pack")


@pytest.fixture
def upper(tmp_path):
    """Another pack, to layer over the first."""
    return Shelf(tmp_path / "upper")
