"""Loads libstarcell, and converts its errors, settings and reports."""

from __future__ import annotations

import atexit
import ctypes
import functools
import json
import logging
import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from ctypes import c_char_p, c_double, c_int, c_size_t, c_ssize_t, c_void_p
from pathlib import Path
from typing import Any, Union

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
FileName = Union[str, "os.PathLike[str]"]
Report = dict[str, Any]
Settings = Mapping[str, Any]

StepHandler = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p)
_NoticeHandler = ctypes.CFUNCTYPE(None, c_char_p, c_void_p)

_SONAME = "libstarcell.so.0"
_ERR_RUNTIME = 6
_VALUES = np.ctypeslib.ndpointer(np.float64, flags="C")

# The result and the arguments of each function, as in starcell.h.
_SIGNATURES: dict[str, list[Any]] = {
    "version": [c_char_p],
    "error_message": [c_char_p],
    "set_notice_handler": [None, _NoticeHandler, c_void_p],
    "initialize": [c_int],
    "finalize": [None],
    "rank": [c_int],
    "rank_count": [c_int],
    "settings_create": [c_int, c_void_p, c_char_p],
    "settings_destroy": [None, c_void_p],
    "settings_set": [c_int, c_void_p, c_char_p, c_char_p],
    "settings_set_option": [c_int, c_void_p, c_char_p, c_char_p],
    "report_destroy": [None, c_void_p],
    "report_json": [c_char_p, c_void_p],
    "optimize": [c_int, c_void_p, StepHandler, c_void_p, c_void_p],
    "sweep": [c_int, c_void_p, StepHandler, c_void_p, c_void_p],
    "family": [c_int, c_void_p, StepHandler, c_void_p, c_void_p],
    "homogenize_array": [c_int, c_void_p, c_void_p, c_void_p],
    "export": [c_int, c_void_p, c_char_p, c_char_p, c_void_p],
    "problem_create": [c_int, c_void_p, c_void_p, c_int],
    "problem_destroy": [None, c_void_p],
    "problem_grid": [c_int, c_void_p, c_void_p, c_void_p],
    "problem_planes": [c_int, c_void_p, c_void_p, c_void_p],
    "problem_set_design": [c_int, c_void_p, _VALUES, c_size_t],
    "problem_get_design": [c_int, c_void_p, _VALUES, c_size_t],
    "problem_evaluate": [c_int, c_void_p, c_double, c_void_p],
    "problem_gradient": [c_int, c_void_p, _VALUES, c_size_t],
    "problem_hessian_product": [c_int, c_void_p, c_double, _VALUES, _VALUES, c_size_t],
}

# The addresses of the problems that exist, oldest first.
open_problems: list[int] = []
_runtime_failed = False


class ArrayView(ctypes.Structure):
    """struct starcell_array. The array must outlive it."""

    _fields_ = (
        ("values", c_void_p),
        ("type", c_char_p),
        ("dimension", c_int),
        ("points", c_size_t * 3),
        ("strides", c_ssize_t * 3),
    )


class Error(Exception):
    """A call of the library failed. `status` is its starcell_status."""

    def __init__(self, message: str, status: int = _ERR_RUNTIME) -> None:
        super().__init__(message)
        self.status = status


def _library_path() -> str:
    if named := os.environ.get("STARCELL_LIBRARY"):
        return named
    if program := shutil.which("starcell"):
        folder = Path(program).resolve().parent
        for place in ("../lib", "../lib64", ".libs"):
            if (folder / place / _SONAME).exists():
                return str(folder / place / _SONAME)
    return _SONAME


def _log_notice(text: bytes, _context: int) -> None:
    if library().starcell_rank() == 0:  # not rank(), which starts the library: a notice may come during that start
        logging.getLogger("starcell").warning("%s", text.decode(errors="replace"))


_notice_handler = _NoticeHandler(_log_notice)


def _finalize() -> None:
    # After a failure other ranks may be waiting elsewhere. Leaving MPI unfinished makes the launcher end them.
    if library().starcell_rank_count() > 1 and (_runtime_failed or hasattr(sys, "last_value")):
        return
    while open_problems:
        library().starcell_problem_destroy(open_problems.pop())
    library().starcell_finalize()


@functools.cache
def library() -> ctypes.CDLL:
    try:
        loaded = ctypes.CDLL(_library_path(), ctypes.RTLD_GLOBAL)  # MPI's plug-ins need its symbols
    except OSError as error:
        raise OSError(f"{error}. Put the starcell program on PATH, or name {_SONAME} in STARCELL_LIBRARY") from None
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(loaded, f"starcell_{name}")
        function.restype, function.argtypes = result, arguments
    loaded.starcell_set_notice_handler(_notice_handler, None)
    atexit.register(_finalize)
    return loaded


def check(status: int) -> None:
    global _runtime_failed
    if status != 0:
        _runtime_failed |= status == _ERR_RUNTIME
        raise Error(library().starcell_error_message().decode(errors="replace"), status)


def version() -> str:
    """The version of the C library."""
    return str(library().starcell_version().decode())


def rank() -> int:
    """This process's MPI rank; 0 without a launcher."""
    check(library().starcell_initialize())
    return int(library().starcell_rank())


def rank_count() -> int:
    """The number of MPI ranks; 1 without a launcher."""
    check(library().starcell_initialize())
    return int(library().starcell_rank_count())


def _plain(value: object) -> object:
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"a setting cannot be {value!r}")


def json_text(value: object) -> str:
    return json.dumps(value, default=_plain)


@contextmanager
def settings_handle(control: FileName | None, *layers: Settings | None) -> Iterator[c_void_p]:
    handle = c_void_p()
    check(library().starcell_settings_create(ctypes.byref(handle), None if control is None else os.fsencode(control)))
    try:
        for layer in layers:
            for key, value in (layer or {}).items():
                check(library().starcell_settings_set(handle, key.encode(), json_text(value).encode()))
        yield handle
    finally:
        library().starcell_settings_destroy(handle)


def _with_arrays(members: Report) -> Report:
    for key in ("stiffness", "conductivity", "thermal_expansion", "mean_stress"):
        if isinstance(members.get(key), list):
            members[key] = np.array(members[key], dtype=np.float64)  # null becomes NaN
    return members


def read_report(handle: c_void_p | int) -> Report:
    text = library().starcell_report_json(handle)
    if text is None:
        raise MemoryError
    report: Report = json.loads(text, object_hook=_with_arrays)
    return report


def call_for_report(name: str, *arguments: object) -> Report:
    handle = c_void_p()
    try:
        check(getattr(library(), name)(*arguments, ctypes.byref(handle)))
        return read_report(handle)
    finally:
        library().starcell_report_destroy(handle)
