"""What a kernel is, and the rules that make new kernels from old ones: sum, product and exponential."""

from __future__ import annotations

import inspect
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from copy import deepcopy
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlbook._checks import Array, all_finite, as_points, column_names, one_of, positive, require_columns
from mlbook._numerics.kernel_matrices import matrix, mirrored, upper_triangle
from mlbook.kernels._parameters import Parameters, int_arguments

# A kernel matrix, and its derivatives by the logarithms of parameters: one matrix for each number in a parameter.
Derivatives = tuple[Array, dict[str, list[Array]]]
Names = str | Iterable[str]

STEP = 1e-5  # in the logarithm of a parameter, for central differences


class Kernel(Parameters, ABC):
    """A similarity k(x, x') whose Gram matrices are all positive semidefinite. Call it to get a matrix.

    `k1 + k2`, `k1 * k2` and `k.exp()` are kernels too, and a positive number in a sum or a product stands for a
    `Constant`. The parts of a sum or a product are its `left` and `right`, and `terms` lists the summands.

    To make your own, subclass it and write `evaluate`. Its attributes are its parameters, and a `GaussianProcess`
    tunes those that `tunable` lists. Other methods follow from `evaluate`; write them only to gain speed.

    Example:
        >>> import numpy as np
        >>> from mlbook import Kernel
        >>> class Brownian(Kernel):
        ...     def __init__(self, variance=1.0):
        ...         self.variance = variance
        ...
        ...     def evaluate(self, X, Y):
        ...         return self.variance * np.minimum(X, Y.T)
        >>> (Brownian(2.0) + 1)([1, 2]).tolist()
        [[3.0, 3.0], [3.0, 5.0]]
    """

    _at_once = False

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # What a parent worked out for its own formula does not hold for a new one.
        if sum("evaluate" in vars(each) for each in cls.__mro__[1:]) > 1 and "evaluate" in vars(cls):
            for name in {"derivatives", "log_evaluate", "evaluate_diagonal"} - set(vars(cls)):
                setattr(cls, name, getattr(Kernel, name))

    @abstractmethod
    def evaluate(self, X: Array, Y: Array) -> Array:
        """Return the (n, m) matrix of k(x, y), for float arrays X (n, d) and Y (m, d). This is the kernel's formula.

        Large matrices are asked for a block at a time, so an entry must depend on its own two points alone.
        """

    def __call__(self, X: ArrayLike, Y: ArrayLike | None = None) -> Array:
        """Return the (n, m) matrix of k(x, y) for X (n, d) and Y (m, d); without Y, the Gram matrix of X."""
        points = as_points(X)
        if Y is None:
            self.require_symmetry(points)
            return mirrored(upper_triangle(self.checked, points))
        require_columns(Y, column_names(X), "Y")
        return matrix(self.checked, points, as_points(Y, "Y", columns=points.shape[1]), self._at_once)

    def diagonal(self, X: ArrayLike) -> Array:
        """Return k(x, x) for each row of X (n, d), shape (n,), without building the Gram matrix."""
        with np.errstate(all="ignore"):
            return self._finite(self.evaluate_diagonal(as_points(X)))

    def checked(self, X: Array, Y: Array) -> Array:
        """Return `evaluate(X, Y)`, and refuse a matrix of the wrong shape or with an entry that is not finite."""
        with np.errstate(all="ignore"):
            return self._finite(self._shaped(X, Y))

    def require_symmetry(self, X: Array) -> None:
        """Refuse a formula for which k(x, y) and k(y, x) differ on a few of the rows of the float array X (n, d)."""
        few = X[:: len(X) // 8 + 1]
        K = self.checked(few, few)
        if abs(K - K.T).max() > 1e-6 * abs(K).max():
            raise ValueError(f"kernel {self!r} is not symmetric: k(x, y) must equal k(y, x).")

    def evaluate_diagonal(self, X: Array) -> Array:
        """Return the (n,) diagonal of `evaluate(X, X)`."""
        blocks = np.array_split(X, len(X) // 64 + 1)
        return np.concatenate([self._shaped(block, block).diagonal() for block in blocks])

    def log_evaluate(self, X: Array, Y: Array) -> Array:
        """Return the logarithm of `evaluate(X, Y)`. A formula of its own can stay right where k underflows."""
        return np.log(self._shaped(X, Y))

    def derivatives(self, X: Array, Y: Array) -> Derivatives:
        """Return K = `evaluate(X, Y)`, and for each name in `tunable` the list of its matrices ∂K/∂log θ.

        The list has one matrix for each number θ in the parameter. By default they come from central differences.
        """
        slopes: dict[str, list[Array]] = {}
        for name, value in self.tunable().items():
            factors = np.exp(STEP * np.eye(len(value))) if isinstance(value, np.ndarray) else [math.exp(STEP)]
            slopes[name] = []
            for factor in factors:
                above, below = self.replace(**{name: value * factor}), self.replace(**{name: value / factor})
                slopes[name].append((above._shaped(X, Y) - below._shaped(X, Y)) / (2 * STEP))
        return self._shaped(X, Y), slopes

    def exp(self) -> Kernel:
        """Return the kernel exp(k(x, x'))."""
        return Exp(self)

    @property
    def terms(self) -> list[Kernel]:
        """The summands, from left to right. A kernel that is not a sum is its only term."""
        return [self]

    def __add__(self, other: KernelLike | float) -> Kernel:
        return Sum(self, _as_part(other))

    def __radd__(self, other: KernelLike | float) -> Kernel:
        return self if other == 0 else Sum(_as_part(other), self)  # sum(kernels) starts from 0

    def __mul__(self, other: KernelLike | float) -> Kernel:
        return Product(self, _as_part(other))

    def __rmul__(self, other: KernelLike | float) -> Kernel:
        return Product(_as_part(other), self)

    def _shaped(self, X: Array, Y: Array) -> Array:
        K = np.asarray(self.evaluate(X, Y), dtype=float)
        if K.shape != (len(X), len(Y)):
            raise ValueError(
                f"kernel {self!r} must return a matrix of shape {(len(X), len(Y))}, with k(x, y) for each row x of X "
                f"{X.shape} and each row y of Y {Y.shape}, but it returned shape {K.shape}."
            )
        return K

    def _finite(self, values: Array) -> Array:
        if not all_finite(values):
            raise ValueError(f"kernel {self!r} overflows or is undefined on X: rescale X or change its parameters.")
        return values


KernelLike = Kernel | Callable[..., Array]


class FunctionKernel(Kernel):
    """A plain function `k(X, Y)` as a kernel. Models wrap a function for you; wrap it yourself to set its parameters.

    Args:
        function: Takes float arrays X (n, d) and Y (m, d), and returns the (n, m) matrix of k(x, y). Its further
            arguments are the kernel's parameters, and start at their defaults.
        fixed: Names of the parameters that tuning must leave alone.
        **params: Values in place of the defaults.

    Example:
        >>> import numpy as np
        >>> from mlbook import FunctionKernel
        >>> def laplace(X, Y, length_scale=1.0):
        ...     return np.exp(-abs(X - Y.T) / length_scale)
        >>> FunctionKernel(laplace, length_scale=2.0)([0], [0, 2]).round(3).tolist()
        [[1.0, 0.368]]
    """

    def __init__(self, function: Callable[..., Array], *, fixed: Names = (), **params: Any) -> None:
        try:
            call = inspect.signature(function).bind("X", "Y", **params)
        except TypeError as error:
            raise ValueError(f"kernel must be a function k(X, Y), with defaults for the rest: {error}.") from error
        known = list(call.signature.parameters.values())[2:]
        vars(self).update({each.name: each.default for each in known if each.default is not each.empty} | params)
        self._function, self.fixed = function, fixed
        self._fixed_names()

    def evaluate(self, X: Array, Y: Array) -> Array:
        params = self.get_params(deep=False)
        del params["fixed"]
        return self._function(X, Y, **params)

    def _arguments(self) -> list[str]:
        return [getattr(self._function, "__name__", "function"), *super()._arguments()]

    def _counts(self) -> list[str]:
        return int_arguments(self._function) if inspect.isfunction(self._function) else []


class Standard(Kernel):
    """A kernel of this package. It is proportional to its `variance`, and checks each parameter that is set."""

    def __init__(self, fixed: Names, **params: Any) -> None:
        vars(self).update({name: self._check(name, value) for name, value in params.items()}, fixed=fixed)
        self.fixed = fixed

    def __setattr__(self, name: str, value: Any) -> None:
        if name in vars(self) and name != "fixed":
            value = self._check(name, value)
        elif type(self).__module__.startswith(__package__):  # A reader's subclass may add parameters.
            one_of(name, f"a parameter of {type(self).__name__}", vars(self))
        vars(self)[name] = value
        if name == "fixed":
            vars(self)[name] = self._fixed_names()

    def derivatives(self, X: Array, Y: Array) -> Derivatives:
        K = self.evaluate(X, Y)
        return K, {"variance": [K]}

    def _check(self, name: str, value: Any) -> Any:
        return positive(value, name)


class Constant(Standard):
    """k(x, x') = variance: one constant feature, which gives a model an intercept.

    Args:
        variance: In a Gaussian process, the prior variance of the intercept.
        fixed: Names of the parameters that tuning must leave alone.

    Example:
        >>> from mlbook import Constant
        >>> Constant(2)([0], [5, 7]).tolist()
        [[2.0, 2.0]]
    """

    variance: float

    def __init__(self, variance: float = 1.0, *, fixed: Names = ()) -> None:
        super().__init__(fixed, variance=variance)

    def evaluate(self, X: Array, Y: Array) -> Array:
        return np.full((len(X), len(Y)), self.variance)


class Combination(Kernel):
    """A kernel made from copies of other kernels."""

    def __setattr__(self, name: str, value: Any) -> None:
        vars(self)[one_of(name, "a part", ("left", "right", "inner"))] = as_kernel(value, name)


class Pair(Combination):
    """Two kernels, combined entry by entry."""

    def __init__(self, left: Kernel, right: Kernel) -> None:
        self.left, self.right = left, right

    def _mend_logs(self, logs: Array, X: Array, Y: Array) -> Array:
        """Where a part is negative it has no logarithm, but the whole may still be positive."""
        undefined = np.isnan(logs)
        return np.where(undefined, np.log(self.evaluate(X, Y)), logs) if undefined.any() else logs


class Sum(Pair):
    """`left + right`: the features of both, side by side."""

    def evaluate(self, X: Array, Y: Array) -> Array:
        return self.left._shaped(X, Y) + self.right._shaped(X, Y)

    def evaluate_diagonal(self, X: Array) -> Array:
        return self.left.evaluate_diagonal(X) + self.right.evaluate_diagonal(X)

    def log_evaluate(self, X: Array, Y: Array) -> Array:
        return self._mend_logs(np.logaddexp(self.left.log_evaluate(X, Y), self.right.log_evaluate(X, Y)), X, Y)

    def derivatives(self, X: Array, Y: Array) -> Derivatives:
        (A, dA), (B, dB) = self.left.derivatives(X, Y), self.right.derivatives(X, Y)
        return A + B, _of_part("left", dA) | _of_part("right", dB)

    @property
    def terms(self) -> list[Kernel]:
        return self.left.terms + self.right.terms

    def __repr__(self) -> str:
        return f"{self.left!r} + {self.right!r}"


class Product(Pair):
    """`left * right`: every feature of one times every feature of the other."""

    def evaluate(self, X: Array, Y: Array) -> Array:
        return self.left._shaped(X, Y) * self.right._shaped(X, Y)

    def evaluate_diagonal(self, X: Array) -> Array:
        return self.left.evaluate_diagonal(X) * self.right.evaluate_diagonal(X)

    def log_evaluate(self, X: Array, Y: Array) -> Array:
        return self._mend_logs(self.left.log_evaluate(X, Y) + self.right.log_evaluate(X, Y), X, Y)

    def derivatives(self, X: Array, Y: Array) -> Derivatives:
        (A, dA), (B, dB) = self.left.derivatives(X, Y), self.right.derivatives(X, Y)
        return A * B, _of_part("left", dA, times=B) | _of_part("right", dB, times=A)

    def __repr__(self) -> str:
        return " * ".join(f"({part!r})" if isinstance(part, Sum) else repr(part) for part in (self.left, self.right))


class Exp(Combination):
    """`inner.exp()`: a power series in `inner` with positive coefficients."""

    def __init__(self, inner: Kernel) -> None:
        self.inner = inner

    def evaluate(self, X: Array, Y: Array) -> Array:
        return np.exp(self.inner._shaped(X, Y))

    def log_evaluate(self, X: Array, Y: Array) -> Array:
        return self.inner._shaped(X, Y)

    def derivatives(self, X: Array, Y: Array) -> Derivatives:
        A, dA = self.inner.derivatives(X, Y)
        K = np.exp(A)
        return K, _of_part("inner", dA, times=K)

    def __repr__(self) -> str:
        return f"({self.inner!r}).exp()" if isinstance(self.inner, Pair) else f"{self.inner!r}.exp()"


def as_kernel(kernel: object, name: str = "kernel") -> Kernel:
    """Return a copy of a kernel, which later changes to the original leave alone, or the kernel of a function."""
    if isinstance(kernel, Kernel):
        return deepcopy(kernel)
    if callable(kernel) and not isinstance(kernel, type) and not hasattr(kernel, "get_params"):
        return FunctionKernel(kernel)
    raise ValueError(f"{name} must be an mlbook kernel, such as RBF(), or a function k(X, Y), not {kernel!r}.")


def _as_part(value: Any) -> Kernel:
    return Constant(positive(value, "a number combined with a kernel")) if isinstance(value, Number) else value


def _of_part(part: str, slopes: dict[str, list[Array]], times: Array | None = None) -> dict[str, list[Array]]:
    return {f"{part}__{name}": [dK if times is None else dK * times for dK in each] for name, each in slopes.items()}
