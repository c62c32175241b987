"""How a hyperparameter is declared and checked."""

import difflib
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from octis_atm.errors import InputError

AUTO = "auto"

Self = TypeVar("Self", bound="Settings")


@dataclass(frozen=True)
class Usage:
    """What a declaration says beyond type, range, default and help."""

    adaptive: bool = False  # the default is chosen from the data, through `Settings.adapted`
    paper: Any = None  # the value under preset="paper", where it differs
    search: Any = None  # (low, high), (low, high, "log") or a list of choices


def setting(
    default: Any, help: str, *, adaptive: bool = False, paper: Any = None, search: Any = None, **limits: Any
) -> Any:
    field = Field(default, description=help, **limits)
    field.metadata.append(Usage(adaptive, paper, search))
    return field


def plain(value: Any) -> Any:
    """The built-in equal of a numpy scalar or a path, since OCTIS records nothing else."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.item() if type(value).__module__ == "numpy" and value.ndim == 0 else value


def unknown_name(kind: str, name: object, known: Iterable[str]) -> InputError:
    known = list(known)
    close = difflib.get_close_matches(str(name), known, n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(known)}"
    return InputError(f"unknown {kind} {name!r}; {hint}")


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] in ("missing", "extra_forbidden"):
        return f"{key}: {'is required' if problem['type'] == 'missing' else 'unknown key'}"
    if problem["type"] == "value_error":
        return f"{key}: {problem['ctx']['error']}".removeprefix(": ")
    return f"{key}: {problem['msg'][0].lower()}{problem['msg'][1:]}, not {problem['input']!r}"


class Settings(BaseModel):
    """Checked values. Users write "auto" for any of them to get its default."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @classmethod
    def usage(cls, name: str) -> Usage:
        return next(item for item in cls.model_fields[name].metadata if isinstance(item, Usage))

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        """As users see them, the model's own first: "auto" where the data or the preset decides."""
        names = [name for owner in cls.__mro__ for name in getattr(owner, "__annotations__", {})]
        return {
            name: AUTO if cls.usage(name).adaptive or cls.usage(name).paper is not None else field.default
            for name in ["num_topics", *names]
            if (field := cls.model_fields.get(name))
        }

    @classmethod
    def check_names(cls, names: Iterable[str]) -> None:
        for name in names:
            if name not in cls.model_fields:
                raise unknown_name("hyperparameter", name, cls.model_fields)

    @classmethod
    def parse(cls: type[Self], values: Mapping[str, Any]) -> Self:
        """Accepts numpy scalars and strings such as '100' and 'false', which OCTIS passes."""
        cls.check_names(values)
        given = {name: plain(value) for name, value in values.items()}
        given = {name: value for name, value in given.items() if value is not None and str(value) != AUTO}
        if given.get("preset") == "paper":
            published = {name: cls.usage(name).paper for name in cls.model_fields}
            given = {name: value for name, value in published.items() if value is not None} | given
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise InputError(first_problem(error)) from None

    def adapted(self: Self, **chosen: Any) -> Self:
        """A copy with the chosen values wherever neither the user nor the preset gave one."""
        return self.model_copy(
            update={name: plain(value) for name, value in chosen.items() if name not in self.model_fields_set}
        )
