"""Immutable records whose arrays know what their axes stand for."""

from collections.abc import Callable
from dataclasses import MISSING, dataclass, field, fields, replace
from typing import Any, Literal, TypeVar

import numpy as np

Self = TypeVar("Self", bound="Record")
Axis = Literal["topic", "word", "other"]
Merge = Literal["mean", "sum"]


def array(*axes: Axis, merge: Merge = "mean", optional: bool = False) -> Any:
    """Declare an array. When topics merge, their rows are added, or averaged by their shares."""
    return field(default=None if optional else MISSING, metadata={"axes": axes, "merge": merge})


def read_only(values: np.ndarray) -> np.ndarray:
    view = values.view()
    view.flags.writeable = False
    return view


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Record:
    def __post_init__(self) -> None:
        for name, values in self.arrays().items():
            object.__setattr__(self, name, read_only(values))

    def __getstate__(self) -> dict[str, Any]:
        return self.values()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.__post_init__()

    def values(self) -> dict[str, Any]:
        return {declared.name: getattr(self, declared.name) for declared in fields(self)}

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: value for name, value in self.values().items() if isinstance(value, np.ndarray)}

    def options(self) -> dict[str, Any]:
        """The fields that are not arrays."""
        return {name: value for name, value in self.values().items() if not isinstance(value, np.ndarray)}

    def along(self: Self, axis: Axis, change: Callable[[np.ndarray, Merge], np.ndarray]) -> Self:
        """A copy with `change` applied to every array that has this axis, here and in nested records.

        `change` gets the array with that axis first.
        """
        changed: dict[str, Any] = {}
        for declared in fields(self):
            value, axes = getattr(self, declared.name), declared.metadata.get("axes", ())
            if isinstance(value, Record):
                changed[declared.name] = value.along(axis, change)
            elif value is not None and axis in axes:
                result = change(np.moveaxis(value, axes.index(axis), 0), declared.metadata["merge"])
                changed[declared.name] = np.ascontiguousarray(np.moveaxis(result, 0, axes.index(axis)), value.dtype)
        return replace(self, **changed)
