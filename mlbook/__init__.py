"""Numeric companions to the book: distributions, kernels, models and their assessment.

They are loaded on first use, so that `import mlbook.verify` needs neither them nor scipy.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mlbook._public import *
else:

    def __getattr__(name: str) -> object:
        if name.isidentifier() and not name.startswith("_") and find_spec(f"mlbook.{name}"):
            return import_module(f"mlbook.{name}")
        if name == "__all__" or not name.startswith("_"):
            public = {key: value for key, value in vars(import_module("mlbook._public")).items() if key[0] != "_"}
            globals().update(public, __all__=sorted(public))
        if name not in globals():
            raise AttributeError(f"module 'mlbook' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*__getattr__("__all__"), *globals()})
