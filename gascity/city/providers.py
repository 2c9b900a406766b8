"""Resolves each `[providers.NAME]` down its chain of bases to a built-in."""

from pathlib import PurePath

from gascity.city.model import Provider
from gascity.city.reader import Reader
from gascity.city.settings import Document, Settings
from gascity.errors import did_you_mean

EXEC = "exec"
MODEL_CLIS = ("claude", "codex", "gemini", "opencode")
# The Go Gas City has these too. A city that mentions one loads; launching it is refused.
_WITHOUT_ADAPTER = (
    *("amp", "antigravity", "auggie", "cerebras", "copilot", "cursor", "grok", "groq"),
    *("kimi", "kiro", "mimocode", "omp", "pi"),
)
KNOWN_CLIS = (*MODEL_CLIS, *_WITHOUT_ADAPTER)


class Providers:
    """`declared` holds each provider's tables, lowest priority first."""

    def __init__(
        self, reader: Reader, declared: dict[str, list[Document]], patches: list[Document]
    ) -> None:
        self._reader = reader
        self._declared = dict(declared)
        for patch in patches:
            self._patch(patch)
        self.settings: dict[str, Settings] = {}
        self.by_name = {name: Provider(name=name, base=name, command=name) for name in MODEL_CLIS}
        for name in self._declared:
            base, self.settings[name] = self._resolve(name, ())
            self.by_name[name] = _provider(name, base, self.settings[name])

    def find(self, name: str) -> Provider | None:
        if name in _WITHOUT_ADAPTER and name not in self.by_name:
            self.by_name[name] = Provider(name=name, base=name, command=name)
        return self.by_name.get(name)

    def _patch(self, patch: Document) -> None:
        name = patch.table["name"]
        if name not in self._declared and name not in KNOWN_CLIS:
            hint = did_you_mean(name, [*self._declared, *MODEL_CLIS])
            self._reader.fault(patch.file, f'patches.providers: unknown provider "{name}"{hint}')
            return
        kept = [] if patch.table.get("_replace") else self._declared.get(name, [])
        self._declared[name] = [*kept, patch.without("name", "_replace")]

    def _resolve(self, name: str, derived: tuple[str, ...]) -> tuple[str, Settings]:
        layers = self._declared[name]
        own = Settings().overlaid(*layers)
        base = own.get("base")
        if not base:
            guesses = (name, PurePath(own.get("command")).name)
            return next((guess for guess in guesses if guess in KNOWN_CLIS), ""), own
        parent = base.removeprefix("provider:")
        builtin = base.removeprefix("builtin:")
        if parent in self._declared and parent != name:
            if parent not in derived:
                root, inherited = self._resolve(parent, (*derived, name))
                return root, inherited.overlaid(*layers)
            fault = f"the bases form a cycle: {' → '.join((*derived, name, parent))}"
        elif builtin in (EXEC, *KNOWN_CLIS):
            return builtin, own
        else:
            bases = [f"builtin:{cli}" for cli in (EXEC, *MODEL_CLIS)]
            bases += [other for other in self._declared if other != name]
            fault = f'unknown base "{base}"' + did_you_mean(base, bases)
        self._reader.fault(own.file("base"), f"providers.{name}.base: {fault}")
        return "", own


def _provider(name: str, base: str, settings: Settings) -> Provider:
    return Provider(
        name=name,
        base=base,
        command=settings.get("command") or ("" if base == EXEC else base),
        args=tuple(settings.get("args", ())),
        env=settings.table("env"),
        option_defaults=settings.table("option_defaults"),
        prices={kind: float(price) for kind, price in settings.table("prices").items()},
        display_name=settings.get("display_name"),
        instructions_file=settings.get("instructions_file"),
    )
