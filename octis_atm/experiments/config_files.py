"""Reading a YAML or JSON config, however it is nested or aliased."""

import json
from pathlib import Path
from typing import Any

import yaml

from octis_atm.errors import InputError

_MOST_VALUES = 100_000
_MOST_CHARACTERS = 10_000_000
_DEEPEST = 20


class _Loader(yaml.SafeLoader):
    """Only true and false are booleans, as in YAML 1.2. Otherwise `stop_words: no` could not mean Norwegian."""

    def construct_boolean(self, node: Any) -> bool | str:
        return {"true": True, "false": False}.get(node.value.lower(), node.value)

    def construct_document(self, node: Any) -> Any:
        _check_size(node)
        return super().construct_document(node)


_Loader.add_constructor("tag:yaml.org,2002:bool", _Loader.construct_boolean)


def _check_size(root: yaml.Node) -> None:
    """With every alias written out, since a few lines of them can stand for gigabytes."""
    pending, values, characters = [(root, 0)], 0, 0
    while pending:
        node, depth = pending.pop()
        if isinstance(node, yaml.ScalarNode):
            characters += len(node.value)
        else:
            inner = [part for pair in node.value for part in pair] if isinstance(node, yaml.MappingNode) else node.value
            pending += [(part, depth + 1) for part in inner]
            values += len(inner)
        if depth > _DEEPEST:
            raise RecursionError
        if values > _MOST_VALUES or characters > _MOST_CHARACTERS:
            raise ValueError("with its aliases written out, it is far too large for a config")


def read_values(path: Path) -> Any:
    try:
        text = path.read_text(encoding="utf-8-sig")
        return json.loads(text) if path.suffix.lower() == ".json" else yaml.load(text, _Loader)
    except RecursionError:
        raise InputError(f"{path} is nested too deeply for a config") from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path} cannot be read as YAML or JSON: {error}") from None
