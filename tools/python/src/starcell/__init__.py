"""Design of periodic unit cells with a prescribed stiffness, on NumPy arrays."""

from ._commands import export, homogenize, optimize, read_design
from ._library import Error, Report, Settings, rank, rank_count, version
from ._problem import Problem

__all__ = [
    "Error",
    "Problem",
    "Report",
    "Settings",
    "export",
    "homogenize",
    "optimize",
    "rank",
    "rank_count",
    "read_design",
    "version",
]
