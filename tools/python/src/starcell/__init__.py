"""Design of periodic unit cells with a prescribed stiffness, on NumPy arrays."""

from ._commands import export, family, homogenize, optimize, read_design, sweep
from ._library import Error, Report, Settings, rank, rank_count, version
from ._problem import Problem

__all__ = [
    "Error",
    "Problem",
    "Report",
    "Settings",
    "export",
    "family",
    "homogenize",
    "optimize",
    "rank",
    "rank_count",
    "read_design",
    "sweep",
    "version",
]
