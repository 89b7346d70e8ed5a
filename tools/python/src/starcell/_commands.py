"""The commands of the program."""

from __future__ import annotations

import os
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import byref
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ._library import (
    Array,
    ArrayView,
    FileName,
    Report,
    Settings,
    StepHandler,
    call_for_report,
    check,
    library,
    rank_count,
    read_report,
    settings_handle,
)


@contextmanager
def _interrupts_kept_in(raised: list[BaseException]) -> Iterator[None]:
    """ctypes drops a KeyboardInterrupt that arrives on the way into a callback."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, lambda *_: raised.append(KeyboardInterrupt()))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def optimize(
    settings: Settings | None = None,
    *,
    control: FileName | None = None,
    callback: Callable[[Report], object] | None = None,
) -> Report:
    """Designs a cell as `starcell optimize` does, and writes its result and restart control.

    `callback` gets the report of each step, and ends the run by returning a true value. An exception in it, or Ctrl-C,
    ends the run too, and is raised once the design has been saved.
    """
    raised: list[BaseException] = []

    def on_step(step: int, _context: int) -> bool:
        try:
            return bool(callback and callback(read_report(step))) or bool(raised)
        except BaseException as error:
            raised.append(error)
            return True

    with settings_handle(control, settings) as handle, _interrupts_kept_in(raised):
        report = call_for_report("starcell_optimize", handle, StepHandler(on_step), None)
    if raised:
        raise raised[0]
    return report


def _numbers(values: ArrayLike | None) -> bytes | None:
    return None if values is None else ",".join(repr(float(value)) for value in np.ravel(values)).encode()


def homogenize(
    density: ArrayLike,
    settings: Settings | None = None,
    *,
    control: FileName | None = None,
    threshold: float | None = None,
    invert: bool = False,
    mirror: bool = False,
    voxel_size: ArrayLike | None = None,
    fields: FileName | None = None,
) -> Report:
    """What `starcell homogenize` reports for a whole 2D or 3D array in a .npy file. The keywords are its options."""
    array = np.asarray(density)
    if array.ndim not in (2, 3) or min(array.shape) < 2:
        raise ValueError(f"the density has the shape {array.shape}; it needs 2 or 3 axes of at least 2 points")
    if array.dtype.kind not in "biuf":
        array = array.astype(np.float64, casting="same_kind")
    view = ArrayView(array.ctypes.data, array.dtype.str.encode(), array.ndim, array.shape, array.strides)
    options = {
        b"threshold": _numbers(threshold),
        b"invert": b"" if invert else None,
        b"mirror": b"" if mirror else None,
        b"voxel-size": _numbers(voxel_size),
        b"fields": None if fields is None else os.fsencode(fields),
    }
    with settings_handle(control, settings) as handle:
        for name, value in options.items():
            check(library().starcell_settings_set_option(handle, name, value))
        return call_for_report("starcell_homogenize_array", handle, byref(view))


def read_design(path: FileName) -> Array:
    """The last design in a result file of starcell or muTopOpt."""
    if rank_count() > 1:
        raise RuntimeError('read_design needs one rank; on several, use Problem(control="restart.json").design')
    with tempfile.TemporaryDirectory() as folder, settings_handle(None) as handle:
        array = Path(folder, "design.npy")
        call_for_report("starcell_export", handle, os.fsencode(path), os.fsencode(array))
        return np.asarray(np.load(array), dtype=np.float64)
