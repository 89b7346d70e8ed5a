"""The stiffness, the objective and its derivatives on arrays."""

from __future__ import annotations

import copy
import math
from ctypes import byref, c_int, c_void_p
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ._library import (
    Array,
    FileName,
    Report,
    Settings,
    call_for_report,
    check,
    library,
    open_problems,
    rank_count,
    settings_handle,
)
from ._options import Crop, Raw, set_scan_options

_USES = ("stiffness", "gradient", "hessian")


class Problem:
    """A grid with its solver. Each evaluation starts from the solutions of the last one.

    An array has the shape `shape` or is flat, and a derivative comes in the shape of its argument. On several ranks it
    holds the x-planes `planes` of the grid. Solves end at the setting inner_solver.tolerance. If that is None, a
    problem for the stiffness alone solves from zero, as `homogenize` does. The keywords from `threshold` on say how to
    read a scan or a family in initial_density.source.
    """

    _address: int | None = None

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        control: FileName | None = None,
        use: Literal["stiffness", "gradient", "hessian"] = "hessian",
        threshold: float | None = None,
        invert: bool = False,
        label: ArrayLike | None = None,
        array: str | int | None = None,
        crop: Crop | None = None,
        raw: Raw | None = None,
        at: float | None = None,
    ) -> None:
        if use not in _USES:
            raise ValueError(f"use is {use!r}; it must be one of {_USES}")
        created = c_void_p()
        with settings_handle(control, settings) as handle:
            set_scan_options(handle, threshold, invert, label, array, crop, raw, at)
            check(library().starcell_problem_create(byref(created), handle, _USES.index(use)))
        self._address = created.value
        open_problems.append(self._handle)
        self._evaluated: tuple[Array, Report] | None = None

        dimension, points, first, count = c_int(), (c_int * 3)(), c_int(), c_int()
        check(library().starcell_problem_grid(created, byref(dimension), points))
        check(library().starcell_problem_planes(created, byref(first), byref(count)))
        self.planes = slice(first.value, first.value + count.value)
        self.shape: tuple[int, ...] = (count.value, *points[1 : dimension.value])
        self.size = math.prod(self.shape)

    def close(self) -> None:
        """Frees the problem's memory."""
        address, self._address = self._address, None
        if address is not None and address in open_problems:
            open_problems.remove(address)
            library().starcell_problem_destroy(address)

    def __enter__(self) -> Problem:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        self.close()

    def __reduce__(self) -> str:
        raise TypeError(
            "a Problem cannot be copied or pickled; create another from its settings. "
            'For that in other processes, use multiprocessing.get_context("spawn")'
        )

    @property
    def _handle(self) -> int:
        if self._address is None:
            raise ValueError("the problem is closed")
        return self._address

    def _values(self, values: ArrayLike) -> Array:
        array = np.asarray(values)
        if array.shape not in (self.shape, (self.size,)):
            raise ValueError(f"the array has the shape {array.shape}; it must be {self.shape} or ({self.size},)")
        return array.astype(np.float64, order="C", casting="same_kind", copy=False)

    @property
    def design(self) -> Array:
        """A copy of the last design; at first, of the settings' initial one."""
        design = np.empty(self.shape)
        check(library().starcell_problem_get_design(self._handle, design, self.size))
        return design

    def _solve(self, design: ArrayLike) -> Report:
        handle, values = self._handle, self._values(design).ravel()
        # One rank alone cannot tell that the whole design is unchanged.
        alone = rank_count() == 1  # which also refuses a forked child
        if not (alone and self._evaluated and np.array_equal(self._evaluated[0], values)):
            self._evaluated = None
            check(library().starcell_problem_set_design(handle, values, self.size))
            self._evaluated = values.copy(), call_for_report("starcell_problem_evaluate", handle, 0.0)
        return self._evaluated[1]

    def evaluate(self, design: ArrayLike) -> Report:
        """What `starcell evaluate --json` reports, or if the use is "stiffness", `starcell homogenize` less "input"."""
        return copy.deepcopy(self._solve(design))

    def value(self, design: ArrayLike) -> float:
        """The objective."""
        report = self._solve(design)
        if "objective" not in report:
            raise ValueError('the objective needs a problem whose use is "gradient" or "hessian"')
        return float(report["objective"])

    def gradient(self, design: ArrayLike) -> Array:
        """The derivative of the objective by each density."""
        self._solve(design)
        gradient = np.empty(np.shape(design))
        check(library().starcell_problem_gradient(self._handle, gradient, self.size))
        return gradient

    def hessian_product(self, design: ArrayLike, direction: ArrayLike) -> Array:
        """The Hessian of the objective times `direction`."""
        values = self._values(direction)
        self._solve(design)
        product = np.empty(values.shape)
        check(library().starcell_problem_hessian_product(self._handle, 0.0, values, product, self.size))
        return product
