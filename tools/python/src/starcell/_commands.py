"""The commands of the program."""

from __future__ import annotations

import os
import signal
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from ctypes import byref, c_void_p
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._library import (
    Array,
    ArrayView,
    FileName,
    Report,
    Settings,
    StepHandler,
    call_for_report,
    rank_count,
    read_report,
    settings_handle,
)
from ._options import Crop, Raw, set_options, set_path, set_scan_options, set_variations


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


def _design(function: str, handle: c_void_p, callback: Callable[[Report], object] | None) -> Report:
    raised: list[BaseException] = []

    def on_step(step: int, _context: int) -> bool:
        try:
            return bool(callback and callback(read_report(step))) or bool(raised)
        except BaseException as error:
            raised.append(error)
            return True

    with _interrupts_kept_in(raised):
        report = call_for_report(function, handle, StepHandler(on_step), None)
    if raised:
        raise raised[0]
    return report


def optimize(
    settings: Settings | None = None,
    *,
    control: FileName | None = None,
    callback: Callable[[Report], object] | None = None,
    threshold: float | None = None,
    invert: bool = False,
    label: ArrayLike | None = None,
    array: str | int | None = None,
    crop: Crop | None = None,
    raw: Raw | None = None,
    at: float | None = None,
) -> Report:
    """Designs a cell as `starcell optimize` does, and writes its result and restart control.

    `callback` gets the report of each step, and ends the run by returning a true value. An exception in it, or Ctrl-C,
    ends the run too, and is raised once the design has been saved. The further keywords say how to read a scan or
    a family in initial_density.source.
    """
    with settings_handle(control, settings) as handle:
        set_scan_options(handle, threshold, invert, label, array, crop, raw, at)
        return _design("starcell_optimize", handle, callback)


def sweep(
    settings: Settings | None = None,
    *,
    vary: Mapping[str, Iterable[object]],
    control: FileName | None = None,
    into: FileName | None = None,
    jobs: int | None = None,
    callback: Callable[[Report], object] | None = None,
    threshold: float | None = None,
    invert: bool = False,
    label: ArrayLike | None = None,
    array: str | int | None = None,
    crop: Crop | None = None,
    raw: Raw | None = None,
    at: float | None = None,
) -> Report:
    """Designs every combination of the values that `vary` lists for each key, as `starcell sweep` does.

    `callback` gets the progress, with a "design" whenever one has ended, and can stop the sweep as in `optimize`.
    """
    with settings_handle(control, settings) as handle:
        set_scan_options(handle, threshold, invert, label, array, crop, raw, at)
        set_variations(handle, vary)
        set_path(handle, "into", into)
        set_options(handle, {}, {"jobs": jobs})
        return _design("starcell_sweep", handle, callback)


def family(
    settings: Settings | None = None,
    *,
    vary: Mapping[str, Iterable[float]],
    control: FileName | None = None,
    callback: Callable[[Report], object] | None = None,
    threshold: float | None = None,
    invert: bool = False,
    label: ArrayLike | None = None,
    array: str | int | None = None,
    crop: Crop | None = None,
    raw: Raw | None = None,
    at: float | None = None,
) -> Report:
    """Designs a family of parts over the range that `vary` gives one key, as `starcell family` does.

    `callback` gets the progress after each step, and can stop the run as in `optimize`.
    """
    with settings_handle(control, settings) as handle:
        set_scan_options(handle, threshold, invert, label, array, crop, raw, at)
        set_variations(handle, vary)
        return _design("starcell_family", handle, callback)


def _real_array(density: ArrayLike) -> NDArray[np.generic]:
    array = np.asarray(density)
    if array.ndim not in (2, 3) or sum(size > 1 for size in array.shape) < 2:
        raise ValueError(f"the density has the shape {array.shape}; it needs 2 or 3 axes of at least 2 points")
    return array if array.dtype.kind in "biuf" else array.astype(np.float64, casting="same_kind")


def homogenize(
    density: ArrayLike | FileName,
    settings: Settings | None = None,
    *,
    control: FileName | None = None,
    threshold: float | None = None,
    invert: bool = False,
    label: ArrayLike | None = None,
    array: str | int | None = None,
    crop: Crop | None = None,
    raw: Raw | None = None,
    at: float | None = None,
    mirror: bool = False,
    voxel_size: ArrayLike | None = None,
    fields: FileName | None = None,
) -> Report:
    """What `starcell homogenize` reports for a whole 2D or 3D array, a file or "lattice:NAME".

    The keywords are its options.
    """
    with settings_handle(control, settings) as handle:
        set_scan_options(handle, threshold, invert, label, array, crop, raw, at)
        set_options(handle, {"mirror": mirror}, {"voxel-size": voxel_size})
        set_path(handle, "fields", fields)
        if isinstance(density, (str, os.PathLike)):
            return call_for_report("starcell_homogenize", handle, os.fsencode(density))
        values = _real_array(density)
        view = ArrayView(values.ctypes.data, values.dtype.str.encode(), values.ndim, values.shape, values.strides)
        return call_for_report("starcell_homogenize_array", handle, byref(view))


@contextmanager
def _as_file(values: ArrayLike | FileName | None) -> Iterator[FileName | None]:
    if values is None or isinstance(values, (str, os.PathLike)):
        yield values
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "grade.npy")
        np.save(path, np.asarray(values, dtype=np.float64))
        yield path


def export(
    design: FileName,
    output: FileName,
    settings: Settings | None = None,
    *,
    control: FileName | None = None,
    threshold: float | None = None,
    invert: bool = False,
    label: ArrayLike | None = None,
    array: str | int | None = None,
    crop: Crop | None = None,
    raw: Raw | None = None,
    at: float | None = None,
    mirror: bool = False,
    voxel_size: ArrayLike | None = None,
    repeat: ArrayLike | None = None,
    cell_size: float | None = None,
    thickness: float | None = None,
    keep_fragments: bool = False,
    grade: ArrayLike | FileName | None = None,
) -> Report:
    """Writes a file or "lattice:NAME" in the format that the extension of `output` names, as `starcell export` does.

    The keywords are its options. `grade` is an array, or the name of a file that holds one.
    """
    switches = {"mirror": mirror, "keep-fragments": keep_fragments}
    sizes = {"voxel-size": voxel_size, "repeat": repeat, "cell-size": cell_size, "thickness": thickness}
    with settings_handle(control, settings) as handle, _as_file(grade) as field:
        set_scan_options(handle, threshold, invert, label, array, crop, raw, at)
        set_options(handle, switches, sizes)
        set_path(handle, "grade", field)
        return call_for_report("starcell_export", handle, os.fsencode(design), os.fsencode(output))


def read_design(path: FileName) -> Array:
    """The last design in a result file of starcell or muTopOpt."""
    if rank_count() > 1:
        raise RuntimeError('read_design needs one rank; on several, use Problem(control="restart.json").design')
    with tempfile.TemporaryDirectory() as folder:
        array = Path(folder, "design.npy")
        export(path, array)
        return np.asarray(np.load(array), dtype=np.float64)
