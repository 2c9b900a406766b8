import re

import pytest
import tomli_w

from gascity.city.layout import Layout
from gascity.city.lint import lint_pack
from gascity.city.load import compose_city
from gascity.city.prompts import SessionContext, render_prompt
from gascity.city.reader import Reader
from tests.corpus.cases import PACKS

DIRECTORIES = sorted(
    {
        str(file.parent.relative_to(PACKS))
        for name in ("pack.toml", "city.toml")
        for file in PACKS.rglob(name)
    }
)
SCRIPT_OR_REMOTE = r"https?://\S+|\S+\.(sh|py)\b"
ALSO_LEFT_OUT = {
    "gascity/examples/storage": '"storage-bindings.toml" does not exist',
    "gascity-explore/packs/kit": '"//.gc/system/packs/gastown" is not a pack',
    "gc-toolkit/packs/gascity-keeper": 'unknown fragment "watch-dispatched-work"',  # See below.
    "sverka": "providers.devin.base is required",  # There is no adapter for that CLI.
}


@pytest.mark.parametrize("name", DIRECTORIES)
def test_it_loads_and_its_prompts_render_or_the_message_names_what_is_left_out(name):
    errors = [
        f"{file}: {text}" for file, level, text in lint_pack(PACKS / name) if level == "error"
    ]
    excuse = re.escape(ALSO_LEFT_OUT[name]) if name in ALSO_LEFT_OUT else SCRIPT_OR_REMOTE
    assert [error for error in errors if not re.search(excuse, error)] == []


def test_a_sub_pack_renders_with_the_fragments_of_the_pack_that_it_belongs_to(tmp_path):
    toolkit = PACKS / "gc-toolkit"
    (tmp_path / "template-fragments").symlink_to(toolkit / "template-fragments")
    imports = {"keeper": {"source": str(toolkit / "packs/gascity-keeper")}}
    config = {"workspace": {"start_command": "true"}, "rigs": [{"name": "r", "path": "r"}]}
    (tmp_path / "city.toml").write_text(tomli_w.dumps(config | {"imports": imports}))
    city = compose_city(Reader(Layout(tmp_path), thorough=True))
    keeper = next(agent for name, agent in city.agents.items() if name.endswith("keeper.keeper"))
    assert len(render_prompt(city, keeper, SessionContext())) > 1000
