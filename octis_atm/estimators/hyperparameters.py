"""An estimator's constructor and parameters, all derived from its settings' declarations."""

import inspect
import textwrap
from inspect import Parameter
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar, get_args, get_origin

from sklearn.base import BaseEstimator

from octis_atm.settings import AUTO, ModelSettings
from octis_atm.settings.base import plain

Self = TypeVar("Self", bound="Configured")


class _Extra(NamedTuple):
    default: Any
    annotation: Any
    meaning: str


# Parameters of every estimator that are not settings of training.
_EXTRAS = {
    "use_partitions": _Extra(True, bool, "Train only on a dataset's training partition, if it has partitions."),
    "random_state": _Extra(None, int | None, "scikit-learn's name for seed, which it overrides. Also a RandomState."),
}


def _defaults(settings: type[ModelSettings]) -> dict[str, Any]:
    return settings.defaults() | {name: extra.default for name, extra in _EXTRAS.items()}


def signature(settings: type[ModelSettings]) -> inspect.Signature:
    defaults = _defaults(settings)
    kinds: dict[str, Any] = dict.fromkeys(settings.POSITIONAL, Parameter.POSITIONAL_OR_KEYWORD)
    kinds |= {name: Parameter.KEYWORD_ONLY for name in defaults if name not in kinds}

    def annotation(name: str) -> Any:
        declared: Any = (_EXTRAS.get(name) or settings.model_fields[name]).annotation
        if (defaults[name] != AUTO and name != "num_topics") or str in (declared, *get_args(declared)):
            return declared
        if get_origin(declared) is Literal:
            return Literal[(AUTO, *get_args(declared))]
        return declared | Literal["auto"]

    return inspect.Signature([Parameter(n, k, default=defaults[n], annotation=annotation(n)) for n, k in kinds.items()])


def parameters_help(settings: type[ModelSettings]) -> str:
    """A numpydoc section."""
    meanings = {name: field.description for name, field in settings.model_fields.items()}
    lines = ["Parameters", "----------"]
    for name, parameter in signature(settings).parameters.items():
        lines.append(f"{name} : default={parameter.default!r}")
        lines += textwrap.wrap(
            meanings.get(name) or _EXTRAS[name].meaning, 110, initial_indent="    ", subsequent_indent="    "
        )
    return "\n".join(lines)


def _stored(name: str, meaning: str | None) -> property:
    return property(
        lambda model: model.hyperparameters[name], lambda model, value: model.set_params(**{name: value}), doc=meaning
    )


class Configured(BaseEstimator):
    """Keeps the hyperparameters in one dictionary, which OCTIS reads and writes."""

    Settings: ClassVar[type[ModelSettings]]
    use_partitions: bool = True
    random_state: Any = None

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "Settings" in vars(cls):
            cls.__signature__ = signature(cls.Settings)
            cls.__doc__ = f"{inspect.cleandoc(cls.__doc__ or '')}\n\n{parameters_help(cls.Settings)}"
            for name, field in cls.Settings.model_fields.items():
                setattr(cls, name, _stored(name, field.description))

    def __init__(self, *positional: Any, **named: Any) -> None:
        self.hyperparameters = self.Settings.defaults()
        self.set_params(**self.__signature__.bind(*positional).arguments, **named)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The hyperparameters as they were given."""
        return self.hyperparameters | {name: getattr(self, name) for name in _EXTRAS}

    def set_params(self: Self, **parameters: Any) -> Self:
        """Change hyperparameters. Their values are checked when training starts."""
        self.Settings.check_names(parameters.keys() - _EXTRAS.keys())
        for name in parameters.keys() & _EXTRAS.keys():
            setattr(self, name, parameters.pop(name))
        self.hyperparameters.update({name: plain(value) for name, value in parameters.items()})
        return self

    def __repr__(self, N_CHAR_MAX: int = 0) -> str:
        defaults = _defaults(self.Settings)
        changed = (f"{name}={value!r}" for name, value in self.get_params().items() if value != defaults.get(name))
        return f"{self.Settings.KIND.upper()}({', '.join(changed)})"
