"""Runs studies under mpirun, kills them, fills their disk and damages their checkpoints.

THRONG_KILLS sets the number of SIGKILLs, and THRONG_DEVICE=gpu:0 moves the runs to a GPU.
"""

import functools
import hashlib
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("THRONG_BUILD_DIR", ROOT / "build"))
THRONG = str(BUILD / "bin/throng")
STUDIES = {file.stem: file for file in sorted((ROOT / "tests/fixtures/spread").glob("*.toml"))}
DEVICE = os.environ.get("THRONG_DEVICE", "cpu")
HAS_MPI = shutil.which("mpirun") and (BUILD / "lib/throng/libthrong_mpi.so").exists()
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n"]
# What tells how a run went, and not what it found.
CIRCUMSTANCES = ("timing", "provenance", "throng", "notice", "fit/traces")
# Long enough to be interrupted for certain, on any device.
ENDLESS = [str(STUDIES["transport"]), "--size", "1e11", "--checkpoint", "0.05", "-o", "r.h5"]


def findings(file: Path) -> dict[str, str]:
    """A hash of each figure, map and row in a result."""
    found = {}

    def add(name: str, item: Any) -> None:  # noqa: ANN401
        if isinstance(item, h5py.Dataset) and not name.startswith(CIRCUMSTANCES):
            value = item[()]
            data = repr(value).encode() if item.dtype.kind == "O" else value.tobytes()
            found[name] = hashlib.sha256(data).hexdigest()

    with h5py.File(file) as result:
        result.visititems(add)
        return found | {name: str(result.attrs[name]) for name in ("status", "instances", "failed")}


@functools.cache
def undisturbed(study: str) -> tuple[dict[str, str], float]:
    """The study's findings, and the seconds that it takes once it is compiled."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "r.h5"
        command = (THRONG, "run", STUDIES[study], "--device", DEVICE, "--json", "-o", file)
        start = time.monotonic()
        done = subprocess.run(command, capture_output=True, check=True)
        compiling = json.loads(done.stdout)["seconds"]["compile"]
        return findings(file), time.monotonic() - start - compiling


def children_of(process: int) -> list[int]:
    listed = subprocess.run(["pgrep", "-P", str(process)], capture_output=True, check=False)
    return sorted(map(int, listed.stdout.split()))


class InterruptionTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.result = self.folder / "r.h5"
        self.checkpoint = self.folder / "r.h5.checkpoint"
        self.state = self.checkpoint / "state"

    def start(self, *words: str | Path, ranks: int = 0, **more: Any) -> subprocess.Popen[str]:  # noqa: ANN401
        device = [] if "--device" in words else ["--device", DEVICE]
        process = subprocess.Popen(
            [*([*MPIRUN, str(ranks)] if ranks else []), THRONG, *words, *device],
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            **more,
        )
        self.addCleanup(process.communicate)
        self.addCleanup(process.terminate)
        return process

    def end(self, process: subprocess.Popen[str], status: int = 0) -> str:
        printed = "".join(process.communicate(timeout=200))
        self.assertEqual(process.returncode, status, printed)
        return printed

    def call(self, *words: str | Path, status: int = 0, ranks: int = 0) -> str:
        return self.end(self.start(*words, ranks=ranks), status)

    def wait_until(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + 120
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.002)

    def leave_checkpoint(self, *words: str | Path) -> None:
        running = self.start(*words)
        self.wait_until(self.state.exists)
        running.kill()
        running.wait()

    def assert_whole(self, study: str) -> None:
        self.assertEqual(findings(self.result), undisturbed(study)[0])
        self.assertFalse(self.checkpoint.exists())

    @unittest.skipUnless(HAS_MPI, "Open MPI is not installed")
    def test_ranks_give_the_same_bits(self) -> None:
        for study, file in STUDIES.items():
            for ranks in (1, 2, 4):
                with self.subTest(study=study, ranks=ranks):
                    self.call("run", file, "-o", "r.h5", "--force", ranks=ranks)
                    self.assert_whole(study)
                    with h5py.File(self.result) as result:
                        self.assertEqual("of rank" in result.attrs["device"], ranks > 1)

    def test_kills_lose_nothing(self) -> None:
        wanted = int(os.environ.get("THRONG_KILLS", "12"))
        chance = random.Random(wanted)
        kills = resumed = 0
        while kills < wanted:
            study = chance.choice(list(STUDIES))
            command = ("run", STUDIES[study], "-o", "r.h5", "--force", "--checkpoint", "0.001")
            self.result.write_text("an earlier result")
            while True:
                running = self.start(*command)
                try:
                    running.wait(chance.uniform(0, 1.2 * undisturbed(study)[1]))
                    break
                except subprocess.TimeoutExpired:
                    running.kill()
                    kills += running.wait() == -signal.SIGKILL
                    resumed += self.state.exists()
                if self.result.read_bytes() != b"an earlier result":
                    self.assertEqual(findings(self.result), undisturbed(study)[0], study)
            self.end(running)
            with self.subTest(study=study):
                self.assert_whole(study)
        self.assertGreater(resumed, 0)
        print(f"{kills} kills, {resumed} of them after a checkpoint")

    def test_a_resume_needs_none_of_the_original_files(self) -> None:
        shutil.copytree(ROOT / "tests/fixtures/walk", self.folder / "own/walk")
        (self.folder / "own/points.csv").write_text("mean_steps\n200\n300\n400\n")
        experiment = self.folder / "own/e.toml"
        experiment.write_text(
            "model = './walk'\n[study]\nkind = 'sweep'\npoints = 'points.csv'\nsize = 200_000\n"
        )
        self.call("run", experiment, "-o", "whole.h5")
        self.leave_checkpoint("run", experiment, "-o", "r.h5", "--checkpoint", "0.001")
        shutil.rmtree(self.folder / "own")
        two = "cpu:1,1" if DEVICE == "cpu" else "gpu:0,0"
        self.assertIn("went on from a checkpoint", self.call("resume", "r.h5", "--device", two))
        self.assertEqual(findings(self.result), findings(self.folder / "whole.h5"))
        self.assertIn("finished already", self.call("resume", "r.h5"))

    def test_an_extension_is_resumed_like_a_run(self) -> None:
        self.call("run", STUDIES["transport"], "--size", "1e5", "-o", "r.h5")
        earlier = self.result.read_bytes()
        more = ("extend", "r.h5", "--size", "5e6" if DEVICE == "cpu" else "1e9")
        self.call(*more, "-o", "whole.h5")
        self.leave_checkpoint(*more, "--checkpoint", "0.001")
        self.assertEqual(self.result.read_bytes(), earlier)
        self.assertIn("went on from a checkpoint", self.call("resume", "r.h5"))
        self.assertEqual(findings(self.result), findings(self.folder / "whole.h5"))

    def test_a_requeued_job_goes_on_after_sigterm(self) -> None:
        done = 0
        for ranks in (0, 3, 0) if HAS_MPI else (0, 0):
            running = self.start("run", *ENDLESS[:3], "-o", "r.h5", ranks=ranks)
            progress = self.checkpoint / "progress.h5"
            progress.unlink(missing_ok=True)
            self.wait_until(progress.exists)
            # A scheduler signals every process of the job.
            for process in children_of(running.pid) if ranks else [running.pid]:
                os.kill(process, signal.SIGTERM)
            self.assertIn("throng resume r.h5", self.end(running, 1))
            with h5py.File(self.result) as result:
                self.assertGreater(result.attrs["instances"], done)
                self.assertEqual(len(result.get("notices", [])), 1 if done else 0)
                done = result.attrs["instances"]

    def test_an_unusable_checkpoint_is_refused_and_left(self) -> None:
        self.leave_checkpoint("run", *ENDLESS)
        good = self.state.read_bytes()
        middle = len(good) // 2
        for content, message in (
            (good[:middle], "is cut short or damaged"),
            (good[:middle] + bytes([good[middle] ^ 1]) + good[middle + 1 :], "or damaged"),
            (b"", "is no Throng checkpoint"),
            (b"Throng checkpoint 9.9/9\n", "was written by Throng 9.9/9"),
        ):
            self.state.write_bytes(content)
            self.assertIn(message, self.call("resume", "r.h5", status=2))
            self.assertIn(message, self.call("run", *ENDLESS, status=2))
            self.assertEqual(self.state.read_bytes(), content)
        self.state.write_bytes(good)
        self.assertIn("other settings", self.call("run", *ENDLESS, "--seed", "2", status=2))
        self.assertIn("device", self.call("resume", "r.h5", "--device", "gpu:99", status=2))
        self.assertEqual(self.state.read_bytes(), good)

        shutil.rmtree(self.checkpoint)
        self.assertIn("has no checkpoint", self.call("resume", "r.h5", status=2))
        self.leave_checkpoint("run", *ENDLESS, "--seed", "2")
        self.state.write_bytes(good)
        self.assertIn("belongs to another run", self.call("resume", "r.h5", status=2))
        self.assertEqual(self.state.read_bytes(), good)

    def test_a_full_disk_leaves_the_last_checkpoint(self) -> None:
        self.leave_checkpoint("run", *ENDLESS)
        good = self.state.read_bytes()
        limit = len(good) // 2

        def fill_disk() -> None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

        running = self.start("resume", "r.h5", "--checkpoint", "0.01", preexec_fn=fill_disk)
        self.wait_until(lambda: any(self.checkpoint.glob("*.part")))
        time.sleep(1)
        running.terminate()
        self.assertIn("File too large", self.end(running, 1))
        self.assertEqual(self.state.read_bytes(), good)

    def test_two_runs_at_one_file_do_not_mix(self) -> None:
        first = self.start("run", *ENDLESS)
        self.wait_until(self.state.exists)
        for words in (("run", *ENDLESS, "--force"), ("resume", "r.h5")):
            self.assertIn("is being written by another run", self.call(*words, status=2))
        self.assertIsNone(first.poll())

    @unittest.skipUnless(HAS_MPI, "Open MPI is not installed")
    def test_a_dead_rank_ends_the_job_and_a_resume_finishes_it(self) -> None:
        words = (STUDIES["transport"], "--size", "2e7" if DEVICE == "cpu" else "2e9")
        self.call("run", *words, "-o", "whole.h5")
        running = self.start("run", *words, "-o", "r.h5", "--checkpoint", "0.01", ranks=3)
        self.wait_until(self.state.exists)
        os.kill(children_of(running.pid)[-1], signal.SIGKILL)
        self.assertIn("rank 2", self.end(running, 128 + signal.SIGKILL))
        self.call("resume", "r.h5", ranks=2)
        self.assertEqual(findings(self.result), findings(self.folder / "whole.h5"))

    @unittest.skipUnless(HAS_MPI, "Open MPI is not installed")
    def test_ranks_refuse_once_and_separate_tasks_run_alone(self) -> None:
        printed = self.call("run", STUDIES["design"], "--size", "0", status=2, ranks=3)
        self.assertEqual(printed.count("throng: "), 1)
        each = 'exec "$0" run "$1" --size 9 --seed $PMIX_RANK -o $PMIX_RANK.h5'
        command = [*MPIRUN, "2", "sh", "-c", each, THRONG, str(STUDIES["design"])]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=True)
        self.assertIn("each run alone", done.stderr)
        self.assertNotEqual(findings(self.folder / "0.h5"), findings(self.folder / "1.h5"))


if __name__ == "__main__":
    unittest.main()
