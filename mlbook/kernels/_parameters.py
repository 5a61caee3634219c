"""A kernel's parameters: how they are listed, changed, printed and offered to tuning."""

import inspect
from collections.abc import Callable
from copy import deepcopy
from dataclasses import FrozenInstanceError
from functools import lru_cache
from numbers import Real
from typing import Any, Self, cast

import numpy as np

from mlbook._checks import Array, one_of

Values = dict[str, Any]


class Parameters:
    """An object whose parameters are its public attributes. Some of them may be parts, with parameters of their own."""

    fixed: Any = ()

    def __init_subclass__(cls) -> None:
        """Numbers set in the class body, as in `length_scale = 1.0`, are parameters too. Constants are upper case."""
        if _class_defaults(cast(type, cls)):  # Only then: a `__new__` hides the arguments in the reference pages.
            cls.__new__ = staticmethod(_new_with_defaults)  # type: ignore[method-assign]

    def get_params(self, deep: bool = True) -> Values:
        """Return the parameters by name, as a model does. Those of a part read `left__variance`."""
        params = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        for name, value in list(params.items()):
            if deep and isinstance(value, Parameters):
                params |= {f"{name}__{key}": inner for key, inner in value.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Change parameters, named as in `get_params`, and return the kernel."""
        for key in sorted(params):  # Sorted, so that `left` is replaced before `left__variance` is set.
            name, _, inner = one_of(key, f"a parameter of {self!r}", self.get_params()).partition("__")
            self._set(name, getattr(self, name).set_params(**{inner: params[key]}) if inner else params[key])
        return self

    def replace(self, **params: Any) -> Self:
        """Return a copy with some parameters changed. They are named as in `get_params`."""
        changed = object.__new__(type(self))
        vars(changed).update(vars(self))
        for name, value in vars(self).items():
            if isinstance(value, Parameters):
                prefix = f"{name}__"
                inner = {key.removeprefix(prefix): params.pop(key) for key in list(params) if key.startswith(prefix)}
                vars(changed)[name] = value.replace(**inner)
        for name, value in params.items():
            changed._set(one_of(name, "a parameter", vars(self)), value)
        return changed

    def tunable(self) -> dict[str, float | Array]:
        """Return the parameters that tuning may move, by name, in the order in which the kernel prints them.

        They are the positive numbers, and arrays of them, that are not named in `fixed`. Left out too are `degree`
        and any argument annotated as `int`.
        """
        held = {"degree", *self._fixed_names(), *self._counts()}
        tunable: Values = {}
        for name, value in self.get_params(deep=False).items():
            if isinstance(value, Parameters) and name not in held:
                tunable |= {f"{name}__{key}": inner for key, inner in value.tunable().items()}
            elif name not in held and _is_positive(value):
                tunable[name] = value if isinstance(value, float) else np.asarray(value, dtype=float)[()]
        return tunable

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(self._arguments())})"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Parameters) or type(other) is not type(self):
            return NotImplemented
        ours, theirs = vars(self), vars(other)
        return ours.keys() == theirs.keys() and all(np.array_equal(ours[name], theirs[name]) for name in ours)

    def __sklearn_clone__(self) -> Self:
        return deepcopy(self)

    def _set(self, name: str, value: Any) -> None:
        try:
            setattr(self, name, value)
        except FrozenInstanceError:
            vars(self)[name] = value

    def _arguments(self) -> list[str]:
        arguments = [f"{name}={_show(value)}" for name, value in self.get_params(deep=False).items() if name != "fixed"]
        return [*arguments, f"fixed={self.fixed!r}"] if self.fixed else arguments

    def _fixed_names(self) -> tuple[str, ...]:
        names = tuple(self.fixed) if isinstance(self.fixed, list | tuple | set) else (self.fixed,)
        return tuple(one_of(name, "fixed", [known for known in vars(self) if known != "fixed"]) for name in names)

    def _counts(self) -> list[str]:
        return int_arguments(cast(type, type(self)))


def _new_with_defaults(cls: type, *args: Any, **kwargs: Any) -> Any:
    new: Any = object.__new__(cls)
    vars(new).update(_class_defaults(cls))
    return new


@lru_cache
def _class_defaults(cls: type) -> Values:
    values = {name: getattr(cls, name) for each in cls.__mro__ for name in vars(each) if name[0].islower()}
    return {name: value for name, value in values.items() if _is_positive(value)}


@lru_cache
def int_arguments(function: Callable[..., Any]) -> list[str]:
    """Return the names of the arguments that are annotated as `int`."""
    return [name for name, each in inspect.signature(function).parameters.items() if each.annotation in (int, "int")]


def _is_positive(value: Any) -> bool:
    if isinstance(value, list | tuple | np.ndarray):
        return np.ndim(value) == 1 and len(value) > 0 and all(map(_is_positive, value))
    return isinstance(value, float | Real) and not isinstance(value, bool) and 0 < float(value) < np.inf


def _show(value: Any) -> str:
    if isinstance(value, np.ndarray) and value.ndim == 1:
        return f"[{', '.join(map(_show, value.tolist()))}]"
    return f"{value:.4g}" if isinstance(value, float) else repr(value)
