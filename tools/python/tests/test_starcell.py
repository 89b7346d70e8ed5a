"""The installed module against closed forms, finite differences and the C library's own results."""

import copy
import importlib.metadata
import json
import logging
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import scipy.optimize  # type: ignore[import-untyped]
from numpy.testing import assert_allclose, assert_array_equal

import starcell

SMALL = {"grid": {"nb_grid_pts": np.array([12, 10])}, "regularization.weight": 0.1, "inner_solver.tolerance": 1e-11}
NORMAL_MODULUS = 0.7 / (1.3 * 0.4)  # lambda + 2 mu of the default solid


def random_design(*shape: int) -> np.typing.NDArray[np.float64]:
    return np.random.default_rng(1).uniform(0.2, 0.8, shape)


class Homogenize(unittest.TestCase):
    def test_the_versions_agree(self) -> None:
        self.assertEqual(starcell.version(), importlib.metadata.version("starcell"))

    def test_layers_give_the_harmonic_mean_in_any_layout(self) -> None:
        layers = np.zeros((8, 5, 3), dtype=bool)
        layers[:2] = True
        settings = {"material.void_ratio": 0.1, "inner_solver.tolerance": 1e-10}
        for array, axis in ((layers, 0), (layers.T, 2), (layers.astype(">f4"), 0), (layers[:, :, 0].T.tolist(), 1)):
            stiffness = starcell.homogenize(array, settings)["stiffness"]
            assert_allclose(stiffness[axis, axis], NORMAL_MODULUS / (0.25 + 0.75 / 0.1), rtol=1e-9)

    def test_a_scan_takes_the_options_of_the_program(self) -> None:
        labels = np.random.default_rng(1).integers(1, 5, (9, 8, 7), dtype=np.uint16)
        expected = starcell.homogenize(labels[2:, :6] > 1)
        self.assertEqual(expected["material"]["void_ratio"], 1e-6)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "scan.raw")
            labels.T.tofile(path)
            for scan, options in (
                (labels, {"crop": np.s_[2:, :6]}),
                (path, {"crop": [(2, None), (0, 6)], "raw": (labels.shape, np.uint16)}),
                (path, {"crop": "2:,:6", "raw": "9,8,7,uint16"}),
            ):
                report = starcell.homogenize(scan, label=[2, 3, 4], **options)
                assert_allclose(report["stiffness"], expected["stiffness"], rtol=0, atol=0)
            start = {"initial_density.source": str(path)}
            with starcell.Problem(start, threshold=1, raw="9,8,7,uint16") as problem:
                assert_allclose(problem.design, labels > 1)
        self.assertEqual(len(starcell.homogenize(labels[:, :, :1] > 1)["grid"]), 2)
        with self.assertRaisesRegex(ValueError, "step 2"):
            starcell.homogenize(labels, crop=np.s_[::2, :])

    def test_the_conductivity_is_an_array(self) -> None:
        report = starcell.homogenize(np.ones((4, 4)), {"material.conductivity": 2})
        assert_allclose(report["conductivity"][1, 1], 2)

    def test_voxels_are_cubes_unless_lengths_are_given(self) -> None:
        design = random_design(12, 6)
        plain, cubic, square = (
            starcell.homogenize(design, {"grid": lengths})["stiffness"]
            for lengths in ({}, {"domain_lengths": [2, 1]}, {"domain_lengths": [1, 1]})
        )
        assert_allclose(plain, cubic, atol=1e-12)
        self.assertGreater(np.abs(plain - square).max(), 1e-3)

    def test_an_outline_keeps_its_fragments_if_asked(self) -> None:
        cell = np.zeros((8, 8))
        cell[:, 4:6] = cell[3:5, 6:] = cell[3:5, :2] = 1
        with tempfile.TemporaryDirectory() as folder:
            design, drawing = Path(folder, "stub.npy"), Path(folder, "stub.svg")
            np.save(design, cell)
            for keep in False, True:
                written = starcell.export(design, drawing, cell_size=10, keep_fragments=keep)
                self.assertEqual(written["outline"]["parts"], 1 + keep)

    def test_a_lattice_and_its_stl_conduct_as_obnosov_says(self) -> None:
        settings = {"grid.nb_grid_pts": [32, 32], "material.conductivity": 1}
        lattice = {**settings, "constraints.volume_fraction": 0.75}
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "square.stl")
            written = starcell.export("lattice:square", path, lattice, repeat=(2, 1), cell_size=5, thickness=2)
            assert_allclose(written["mesh"]["volume"], 0.75 * 10 * 5 * 2, rtol=1e-3)
            for report in (starcell.homogenize("lattice:square", lattice), starcell.homogenize(path, settings)):
                assert_allclose(report["conductivity"][0, 0], 3**-0.5, rtol=report["uncertainty"])

    def test_bad_input_names_its_cause(self) -> None:
        with self.assertRaisesRegex(starcell.Error, r"1\.5; it must be in \[0, 1\]") as caught:
            starcell.homogenize(np.full((4, 4), 1.5))
        self.assertEqual(caught.exception.status, 1)
        with self.assertRaisesRegex(starcell.Error, "material.poisson_ratio"):
            starcell.homogenize(np.ones((4, 4)), {"material": {"poison_ratio": 0.2}})
        with self.assertRaisesRegex(ValueError, "2 or 3 axes"):
            starcell.homogenize(np.ones(4))
        with self.assertRaisesRegex(TypeError, "complex"):
            starcell.homogenize(np.ones((4, 4), dtype=complex))

    def test_notices_are_logged(self) -> None:
        with self.assertLogs("starcell") as logs:
            starcell.homogenize(np.ones((4, 4)), {"inner_solver.preconditioner": "green"})
        self.assertIn("multigrid", logs.output[0])

    @unittest.skipUnless(shutil.which("mpiexec"), "needs an MPI launcher")
    def test_two_ranks_match_one(self) -> None:
        script = (
            "import numpy, starcell\n"
            "report = starcell.homogenize(numpy.random.default_rng(1).uniform(0.2, 0.8, (16, 6)))\n"
            "if starcell.rank() == 1: print(report['stiffness'][0, 0])"
        )
        printed = subprocess.check_output(["mpiexec", "-n", "2", sys.executable, "-c", script], timeout=200)
        assert_allclose(float(printed), starcell.homogenize(random_design(16, 6))["stiffness"][0, 0], rtol=1e-12)


def comparable(report: starcell.Report) -> object:
    """As JSON holds it, and without the costs that vary from call to call."""
    steady = {key: value for key, value in report.items() if key not in ("seconds", "transfers")}
    return list(report), json.loads(json.dumps(steady, default=np.ndarray.tolist))


class ArrayOrFile(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.mask = np.tril(np.ones((12, 8), dtype=bool))

    def compare(self, array: np.typing.ArrayLike, *arguments: str, **keywords: Any) -> str:  # noqa: ANN401
        """Returns the notes."""
        np.save(self.folder / "cell.npy", array)
        command = ["starcell", "homogenize", str(self.folder / "cell.npy"), "--json", *arguments]
        program = subprocess.run(command, capture_output=True, text=True, check=True)
        with self.assertLogs("starcell") as logs:
            logging.getLogger("starcell").warning("assertLogs needs a record")
            report = starcell.homogenize(array, **keywords)
        self.assertEqual(comparable(report), comparable(json.loads(program.stdout)))
        notes = "".join(f"starcell: note: {record.getMessage()}\n" for record in logs.records[1:])
        self.assertEqual(notes, program.stderr)
        return notes

    def test_every_type_gives_the_same(self) -> None:
        for dtype in ("?", "u1", "i1", "u2", ">i2", "i4", "i8", "u8", "f2", "f4", ">f4", "f8", "g"):
            with self.subTest(dtype):
                self.assertIn("opposite faces do not match", self.compare(self.mask.astype(dtype)))

    def test_every_layout_gives_the_same(self) -> None:
        cell = random_design(6, 8, 10)
        unaligned = np.zeros(cell.shape, dtype=[("flag", "u1"), ("density", "f8")])["density"]
        unaligned[:] = cell
        repeated = np.broadcast_to(cell[0], (4, 8, 10))
        for array in (cell, cell.T, cell[::-1, 1::2, ::-3], cell.swapaxes(0, 1), cell[:, 3].T, unaligned, repeated):
            with self.subTest(array.strides):
                self.assertIn("are grey", self.compare(array))

    def test_rounding_is_clipped_and_faint_cells_are_noted(self) -> None:
        self.compare(self.mask * (1 + 2e-7) - 1e-7)
        self.assertIn("nearly void", self.compare(self.mask / 255))

    def test_options_give_the_same(self) -> None:
        scan = (random_design(6, 5, 4) * 2000 - 1000).astype(np.int16)
        self.compare(scan, "--threshold", "-99.5", "--voxel-size", "1,2,3", threshold=-99.5, voxel_size=(1, 2, 3))
        self.compare(self.mask, "--invert", "--mirror", "--voxel-size", "2", invert=True, mirror=True, voxel_size=2)
        self.assertIn("all solid", self.compare(self.mask + 1, "--threshold", "0", threshold=0))
        fields = self.folder / "fields.vti"
        self.compare(self.mask, "--fields", str(fields), fields=fields)

    def test_settings_give_the_same(self) -> None:
        control = self.folder / "control.toml"
        control.write_text('discretization.density = "nodal"\ngrid.domain_lengths = [1, 3]\ntarget.norm = "energy"')
        self.assertIn("homogenize does not use", self.compare(self.mask, "--control", str(control), control=control))
        notes = self.compare(self.mask, "--set", "grid.nb_grid_pts=[6,6]", settings={"grid": {"nb_grid_pts": (6, 6)}})
        self.assertIn("resampled", notes)

    def test_a_problem_reports_the_same_but_for_the_input(self) -> None:
        design = random_design(8, 8)
        expected = starcell.homogenize(design)
        del expected["input"]
        settings = {"grid.nb_grid_pts": design.shape, "discretization.density": "element"}
        with starcell.Problem(settings, use="stiffness") as problem:
            self.assertEqual(comparable(problem.evaluate(design)), comparable(expected))

    def test_an_array_may_hold_the_labels_of_phases(self) -> None:
        phases = [
            {"label": label, "young_modulus": label, "poisson_ratio": 0, "thermal_expansion": 1e-5 * label}
            for label in np.array([1, 3], dtype=np.uint8)
        ]
        report = starcell.homogenize([[1, 1], [3, 3]], {"material.phases": phases})
        assert_allclose(report["thermal_expansion"].diagonal(), [2e-5, 2.5e-5])
        self.assertEqual(report["volume_fractions"], {"1": 0.5, "3": 0.5})


class Threads(unittest.TestCase):
    def test_two_homogenize_at_once_as_each_does_alone(self) -> None:
        designs = [random_design(80, 64), random_design(16, 18, 20)]
        settings: list[starcell.Settings] = [{"inner_solver.preconditioner": "green"}, {"optimizer.max_iterations": 7}]
        meeting = threading.Barrier(2, timeout=200)

        def homogenize_often(index: int) -> tuple[int, list[starcell.Report]]:
            meeting.wait()
            cpu = {**settings[index], "compute.device": "cpu"}
            return threading.get_ident(), [starcell.homogenize(designs[index], cpu) for _ in range(4)]

        with self.assertLogs("starcell") as logs, ThreadPoolExecutor(2) as pool:
            results = list(pool.map(homogenize_often, range(2)))
        for design, (thread, reports), notice in zip(designs, results, ("multigrid", "optimizer.max_iterations")):
            alone = starcell.homogenize(design, {"compute.device": "cpu"})
            for report in reports:
                assert_array_equal(report["stiffness"], alone["stiffness"])
            self.assertEqual([record.thread for record in logs.records if notice in record.getMessage()], [thread] * 4)


class Derivatives(unittest.TestCase):
    def test_they_match_finite_differences(self) -> None:
        x, y, step = random_design(12, 10), np.sin(np.arange(120.0)).reshape(12, 10), 1e-5
        with starcell.Problem(SMALL) as problem:
            slope = (problem.value(x + step * y) - problem.value(x - step * y)) / (2 * step)
            change = (problem.gradient(x + step * y) - problem.gradient(x - step * y)) / (2 * step)
            assert_allclose(np.vdot(problem.gradient(x), y), slope, rtol=1e-6)
            assert_allclose(problem.hessian_product(x, y), change, atol=1e-6 * np.abs(change).max())

    def test_a_design_changed_in_place_is_solved_again(self) -> None:
        with starcell.Problem(SMALL, use="gradient") as problem:
            x = problem.design
            before = problem.value(x)
            x *= 0.5
            self.assertNotAlmostEqual(problem.value(x), before)
            assert_array_equal(problem.design, x)

    def test_scipy_minimizes(self) -> None:
        with starcell.Problem(SMALL) as problem:
            start = random_design(problem.size)
            bounds = scipy.optimize.Bounds(0, 1, keep_feasible=True)
            for method, more in (("L-BFGS-B", {}), ("trust-constr", {"hessp": problem.hessian_product})):
                arguments = {"jac": problem.gradient, "bounds": bounds, "options": {"maxiter": 15}, **more}
                result = scipy.optimize.minimize(problem.value, start, method=method, **arguments)
                self.assertLess(result.fun, 0.9 * problem.value(start))

    def test_misuse_is_refused(self) -> None:
        with starcell.Problem(SMALL, use="gradient") as problem:
            with self.assertRaisesRegex(ValueError, r"\(10, 12\); it must be \(12, 10\)"):
                problem.value(problem.design.T)
            with self.assertRaisesRegex(starcell.Error, "HESSIAN"):
                problem.hessian_product(problem.design, problem.design)
            with self.assertRaisesRegex(TypeError, "copied"):
                copy.copy(problem)
        with self.assertRaisesRegex(ValueError, "closed"):
            problem.value(random_design(12, 10))


class Optimize(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.result, self.restart = Path(folder.name, "é 1.nc"), Path(folder.name, "restart.json")
        self.settings = {
            **SMALL,
            "optimizer.gradient_tolerance": 1e-9,
            "output": {"file": self.result, "restart_control": self.restart},
        }

    def test_a_callback_ends_the_run(self) -> None:
        seen = []

        def callback(step: starcell.Report) -> bool:
            seen.append(step["iteration"])
            return len(seen) == 4

        report = starcell.optimize(self.settings, callback=callback)
        self.assertEqual((report["status"], seen), ("interrupted", [0, 1, 2, 3]))
        with starcell.Problem(control=self.restart) as problem:
            assert_array_equal(problem.design, starcell.read_design(report["file"]))
            assert_allclose(problem.value(problem.design), report["objective"], rtol=1e-6)

    def test_a_callback_may_homogenize(self) -> None:
        report = starcell.optimize(
            self.settings, callback=lambda _: starcell.homogenize(np.ones((4, 4)))["anisotropy"] < 1e-9
        )
        self.assertEqual((report["status"], report["iterations"]), ("interrupted", 0))

    def test_a_run_needs_no_callback(self) -> None:
        report = starcell.optimize({**self.settings, "optimizer.max_iterations": 2})
        self.assertEqual((report["iterations"], report["thresholded"]["stiffness"].shape), (2, (3, 3)))

    def test_an_exception_comes_after_the_design_is_saved(self) -> None:
        with self.assertRaises(KeyError):
            starcell.optimize(self.settings, callback=lambda step: step["no such key"])
        self.assertEqual(starcell.read_design(self.result).shape, (12, 10))

    def test_ctrl_c_comes_after_the_design_is_saved(self) -> None:
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        with self.assertRaises(KeyboardInterrupt):
            starcell.optimize(self.settings, callback=lambda _: os.kill(os.getpid(), signal.SIGINT))
        self.assertEqual(starcell.read_design(self.result).shape, (12, 10))
        self.assertIs(signal.getsignal(signal.SIGINT), signal.default_int_handler)


if __name__ == "__main__":
    unittest.main()
