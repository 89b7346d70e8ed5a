"""Sweeps, families and graded blocks from Python."""

import tempfile
import threading
import unittest
from pathlib import Path
from typing import Any

import numpy as np
from numpy.testing import assert_allclose

import starcell

SMALL = {"grid.nb_grid_pts": [40, 40], "constraints.minimum_feature": 0.07, "target.poisson_ratio": 0.3}


class Many(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def test_a_sweep_takes_arrays_and_calls_back_on_this_thread(self) -> None:
        threads = set()
        vary: dict[str, Any] = {"target.young_modulus": np.array([0.1, 0.2]), "initial_density.seed": range(2)}
        report = starcell.sweep(
            SMALL, vary=vary, into=self.folder, jobs=2, callback=lambda _: threads.add(threading.get_ident())
        )
        self.assertEqual(threads, {threading.get_ident()})
        self.assertEqual(report["designs"][1]["values"], {"target.young_modulus": 0.1, "initial_density.seed": 1})
        assert_allclose([design["moduli"]["E"] for design in report["designs"]], [0.1, 0.1, 0.2, 0.2], rtol=0.02)
        with self.assertRaises(TypeError):
            starcell.sweep(SMALL, vary={"constraints.symmetry": "cubic"}, into=self.folder)

    def test_a_family_gives_cells_and_a_graded_block(self) -> None:
        file = self.folder / "family.nc"
        report = starcell.family({**SMALL, "output.file": file}, vary={"target.young_modulus": (0.1, 0.15)})
        self.assertEqual(report["range"], [0.1, 0.15])
        assert_allclose(starcell.homogenize(file, at=0.13)["moduli"]["E"], 0.13, rtol=0.015)
        block = starcell.export(file, self.folder / "block.svg", grade=[[0.1], [0.12], [0.15]], cell_size=10)
        assert_allclose(block["outline"]["size"], [30, 10])


if __name__ == "__main__":
    unittest.main()
