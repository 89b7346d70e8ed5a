"""Keywords, as the options of the program."""

from __future__ import annotations

import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from ctypes import c_void_p
from typing import Optional, Union

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._library import FileName, check, json_text, library

Crop = Union[str, Sequence[Union[slice, Sequence[Optional[int]]]]]
Raw = Union[str, tuple[Sequence[int], DTypeLike]]


def _set_texts(handle: c_void_p, texts: dict[str, str]) -> None:
    for name, text in texts.items():
        check(library().starcell_settings_set_option(handle, name.encode(), os.fsencode(text)))


def set_options(handle: c_void_p, switches: dict[str, bool], numbers: dict[str, ArrayLike | None]) -> None:
    texts = {name: "" for name, is_on in switches.items() if is_on}
    for name, values in numbers.items():
        if values is not None:
            texts[name] = ",".join(repr(float(value)) for value in np.ravel(values))
    _set_texts(handle, texts)


def set_path(handle: c_void_p, name: str, path: FileName | None) -> None:
    _set_texts(handle, {} if path is None else {name: os.fsdecode(path)})


def set_variations(handle: c_void_p, vary: Mapping[str, Iterable[object]]) -> None:
    for key, values in vary.items():
        if isinstance(values, (str, Mapping)):
            raise TypeError(f"vary gives {key} the value {values!r}; it takes a list of values")
        _set_texts(handle, {"vary": f"{key}={json_text(list(values))}"})


def _range_text(ends: slice | Sequence[int | None]) -> str:
    if isinstance(ends, slice):
        if ends.step not in (None, 1):
            raise ValueError(f"crop has the step {ends.step}; it takes every voxel of a range")
        ends = (ends.start, ends.stop)
    return ":".join("" if end is None else str(operator.index(end)) for end in ends)


def set_scan_options(
    handle: c_void_p,
    threshold: float | None,
    invert: bool,
    label: ArrayLike | None,
    array: str | int | None,
    crop: Crop | None,
    raw: Raw | None,
    at: float | None,
) -> None:
    set_options(handle, {"invert": invert}, {"threshold": threshold, "label": label, "at": at})
    texts = {} if array is None else {"array": str(array)}
    if crop is not None:
        texts["crop"] = crop if isinstance(crop, str) else ",".join(map(_range_text, crop))
    if raw is not None:
        texts["raw"] = raw if isinstance(raw, str) else ",".join([*map(str, raw[0]), np.dtype(raw[1]).str])
    _set_texts(handle, texts)
