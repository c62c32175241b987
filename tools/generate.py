"""Writes the files that derive from the settings' declarations and from the docstrings."""

import inspect
import re
import textwrap
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import octis_atm
from octis_atm.estimators import models
from octis_atm.estimators.catalog import CLASSES
from octis_atm.estimators.octis import TopicModel
from octis_atm.experiments.comparison.results import Comparison
from octis_atm.report import plots
from octis_atm.settings import ATMSettings, ETMSettings, LEMSettings, ModelSettings, VariationalSettings
from octis_atm.settings.settling import SettlingSettings

INTRODUCTION = """# Hyperparameters

The same names serve the constructors, OCTIS, config files and the command line (`--num-topics`).
`auto` asks for the default, which may depend on the data or the preset; `settings_` shows what was used.
"Searched" is the range in the model's `search_space()`. [Models](models.md) explains the defaults.
"""
SECTIONS = {
    "Every model": ModelSettings,
    "ATM and ETM": SettlingSettings,
    "ATM": ATMSettings,
    "ETM and NVDM": VariationalSettings,
    "ETM": ETMSettings,
    "LEM": LEMSettings,
}


def hyperparameters_page() -> str:
    lines = [INTRODUCTION]
    for title, settings in SECTIONS.items():
        lines += [f"## {title}\n", "| Name | Default | Searched | Meaning |", "| --- | --- | --- | --- |"]
        inherited = [] if settings is ModelSettings else [n for base in settings.__bases__ for n in base.model_fields]
        for name in (name for name in settings.defaults() if name not in inherited):
            field, usage = settings.model_fields[name], settings.usage(name)
            default = "auto" if usage.adaptive else str(field.default)
            default += "" if usage.paper is None else f" (paper: {usage.paper})"
            searched = ", ".join(map(str, usage.search or ()))
            lines.append(f"| `{name}` | {default} | {searched} | {field.description} |")
        lines.append("")
    return "\n".join(lines)


def _annotation(parameter: inspect.Parameter) -> str:
    text = re.sub(r"typing\.|<class '|'>", "", str(parameter.annotation))
    return re.sub(r"^Union\[(\w+), (.*)\]$", r"\1 | \2", text).replace("'", '"')


def constructors_stub() -> str:
    """Editors read source, so they cannot see a signature that is made when the class is."""
    lines = [
        "# Written by tools/generate.py from octis_atm/settings. Do not edit it.",
        "# fmt: off",
        "from typing import Literal",
        "",
        *sorted({f"from {m.__base__.__module__} import {m.__base__.__name__}" for m in CLASSES.values()}),
    ]
    for model in CLASSES.values():
        lines += ["", f"class {model.__name__}({model.__base__.__name__}):"]
        lines += [textwrap.indent(f'"""{model.__doc__}\n"""', "    "), "", "    def __init__(", "        self,"]
        parameters = list(inspect.signature(model).parameters.values())
        for place, parameter in enumerate(parameters):
            lines += ["        *,"] * (place == len(model.Settings.POSITIONAL))
            default = repr(parameter.default).replace("'", '"')
            lines.append(f"        {parameter.name}: {_annotation(parameter)} = {default},")
        lines.append("    ) -> None: ...")
    return "\n".join([*lines, "", f"ETM = {models.ETM.__name__}", ""])


def _call(name: str, function: Callable[..., Any]) -> str:
    """Without annotations, which the editor shows."""
    parameters = [p.replace(annotation=p.empty) for p in inspect.signature(function).parameters.values()]
    return name + str(inspect.Signature([p for p in parameters if p.name not in ("self", "cls")]))


def _entry(name: str, value: Any) -> str:
    heading = name if isinstance(value, property | cached_property) or _is_exception(value) else _call(name, value)
    return f"### `{heading}`\n\n{inspect.cleandoc(value.__doc__)}\n"


def _is_exception(value: Any) -> bool:
    return isinstance(value, type) and issubclass(value, BaseException)


def _members(owner: type, beyond: type = object) -> Iterator[str]:
    """Those of our own that have a docstring, less the hyperparameters."""
    ours = [
        base for base in owner.__mro__[::-1] if base.__module__.startswith("octis_atm") and base not in beyond.__mro__
    ]
    hyperparameters = getattr(getattr(owner, "Settings", None), "model_fields", ())
    for name in dict.fromkeys(name for base in ours for name in vars(base)):
        value = getattr(owner, name)
        is_member = inspect.isroutine(value) or isinstance(value, property | cached_property)
        if (
            is_member
            and value.__doc__
            and not name.startswith(("_", "set_fit", "set_transform"))
            and name not in hyperparameters
        ):
            yield _entry(name, value)


def api_page() -> str:
    def named(module: Any, *names: str) -> list[str]:
        return [_entry(name, getattr(module, name)) for name in names]

    citations = [f"- **`{kind.upper()}`**: {model().info()['citation']}" for kind, model in CLASSES.items()]
    drawn = [name for name in plots.__all__ if name != "convergence"]  # which is the search's own
    sections = {
        "Reading, loading and reporting": named(octis_atm, "read", "load", "load_dataset", "write_report"),
        "Every model": [
            "The constructors take the [hyperparameters](hyperparameters.md).\n",
            "\n".join(citations) + "\n",
            *_members(TopicModel),
        ],
        "ETM only": list(_members(models.ETM, beyond=TopicModel)),
        "Documents": [
            inspect.cleandoc(octis_atm.Documents.__doc__ or "") + "\n",
            *named(octis_atm.Documents, "ids", "labels", "titles"),
        ],
        "Events": [*named(octis_atm, "EventExtractor"), *_members(octis_atm.EventExtractor)],
        "Comparisons": [*named(octis_atm, "compare"), _entry("Comparison", Comparison), *_members(Comparison)],
        "`octis_atm.metrics`": named(octis_atm.metrics, *octis_atm.metrics.__all__),
        "`octis_atm.report.plots`": named(plots, *drawn),
        "`octis_atm.ops`": named(octis_atm.ops, *octis_atm.ops.__all__),
        "Errors": named(octis_atm, "InputError", "TrainingWarning"),
    }
    introduction = "# API reference\n\nEvery public name, from its docstring. `make generate` writes this page.\n"
    return "\n".join([introduction, *(f"## {title}\n\n" + "\n".join(entries) for title, entries in sections.items())])


FILES = {
    "docs/hyperparameters.md": hyperparameters_page,
    "docs/api.md": api_page,
    "octis_atm/estimators/models.pyi": constructors_stub,
}

if __name__ == "__main__":
    for name, make in FILES.items():
        (Path(__file__).parent.parent / name).write_text(make(), encoding="utf-8")
