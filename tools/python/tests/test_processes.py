"""The module in the children of fork, forkserver and spawn."""

from __future__ import annotations

import gc
import multiprocessing
import subprocess
import sys
import tempfile
import threading
import unittest
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from numpy.testing import assert_array_equal

import starcell

PATIENCE = 200
SETTINGS = {"grid.nb_grid_pts": [8, 8], "compute.device": "cpu"}
CELL = np.pad(np.zeros((4, 4)), 2, constant_values=1)
REFUSAL = 3

inherited: list[starcell.Problem] = []
CALLS: dict[str, Callable[[], object]] = {
    "homogenize": lambda: starcell.homogenize(CELL),
    "optimize": lambda: starcell.optimize(SETTINGS),
    "read_design": lambda: starcell.read_design("design.nc"),
    "Problem": lambda: starcell.Problem(SETTINGS),
    "rank": starcell.rank,
    "rank_count": starcell.rank_count,
    "design": lambda: inherited[0].design,
    "value of the parent's last design": lambda: inherited[0].value(CELL),
    "evaluate": lambda: inherited[0].evaluate(CELL / 2),
    "gradient": lambda: inherited[0].gradient(CELL),
    "hessian_product": lambda: inherited[0].hessian_product(CELL, CELL),
}


def call(name: str) -> object:
    return CALLS[name]()


def stiffness() -> object:
    return starcell.homogenize(CELL, SETTINGS)["stiffness"]


def drop_inherited() -> str:
    inherited.pop().close()
    inherited.clear()
    gc.collect()
    return starcell.version()


def in_pool(method: str, function: Callable[..., object], *arguments: object) -> object:
    with multiprocessing.get_context(method).Pool(1) as pool:
        return pool.apply_async(function, arguments).get(PATIENCE)


class WithProblemsOpen(unittest.TestCase):
    def setUp(self) -> None:
        inherited.extend(starcell.Problem(SETTINGS) for _ in range(2))
        self.gradient = inherited[0].gradient(CELL)

    def tearDown(self) -> None:
        assert_array_equal(inherited[0].gradient(CELL), self.gradient)
        assert_array_equal(inherited[1].gradient(CELL), self.gradient)
        while inherited:
            inherited.pop().close()

    def test_every_call_in_a_forked_pool_names_spawn(self) -> None:
        for name in CALLS:
            with self.subTest(name), self.assertRaisesRegex(starcell.Error, "spawn"):
                in_pool("fork", call, name)

    def test_the_error_keeps_its_status_through_an_executor(self) -> None:
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
            error = pool.submit(call, "homogenize").exception(PATIENCE)
        assert isinstance(error, starcell.Error)
        self.assertEqual(error.status, REFUSAL)
        self.assertIn("spawn", str(error))

    def test_one_cannot_be_sent_to_a_pool(self) -> None:
        with self.assertRaisesRegex(TypeError, "spawn"):
            in_pool("fork", inherited[0].value, CELL)

    def test_a_forked_child_may_close_and_collect_them(self) -> None:
        self.assertEqual(in_pool("fork", drop_inherited), starcell.version())

    def test_new_processes_work(self) -> None:
        for method in ("spawn", "forkserver"):
            assert_array_equal(in_pool(method, stiffness), stiffness())


class Forks(unittest.TestCase):
    def test_one_between_calls_works(self) -> None:
        starcell.Problem(SETTINGS).close()
        expected = stiffness()
        assert_array_equal(in_pool("fork", stiffness), expected)

    def test_one_during_a_run_on_another_thread_names_spawn(self) -> None:
        running, forked = threading.Event(), threading.Event()

        def wait(_: starcell.Report) -> bool:
            running.set()
            return forked.wait(PATIENCE)

        with tempfile.TemporaryDirectory() as folder:
            output = {"file": Path(folder, "a.nc"), "restart_control": Path(folder, "a.json")}
            thread = threading.Thread(target=lambda: starcell.optimize({**SETTINGS, "output": output}, callback=wait))
            thread.start()
            try:
                self.assertTrue(running.wait(PATIENCE))
                with self.assertRaisesRegex(starcell.Error, "spawn"):
                    in_pool("fork", stiffness)
            finally:
                forked.set()
                thread.join()
            self.assertEqual(starcell.read_design(output["file"]).shape, CELL.shape)

    def test_children_exit_quietly_before_and_after_a_problem_opens(self) -> None:
        script = (
            "import os, sys, starcell\n"
            "def fork(work):\n"
            "    if os.fork() == 0:\n"
            "        sys.exit(work())\n"
            "    print(os.wait()[1], flush=True)\n"
            f"fork(lambda: starcell.Problem({SETTINGS}).design.size - 64)\n"
            f"problem = starcell.Problem({SETTINGS})\n"
            "fork(lambda: 0)\n"
            "print(problem.value(problem.design) > 0)"
        )
        command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", script]
        ended = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=True)
        self.assertEqual((ended.stdout, ended.stderr), ("0\n0\nTrue\n", ""))


if __name__ == "__main__":
    unittest.main()
