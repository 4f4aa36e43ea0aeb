"""Uses the commands for writing a model, as a user does."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import h5py

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(os.environ.get("THRONG_BUILD_DIR", ROOT / "build")) / "bin"


class OwnModelTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def shell(self, script: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            ["bash", "-ec", script],
            cwd=self.folder,
            env=os.environ | {"PATH": f"{PROGRAMS}:{os.environ['PATH']}"},
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, status, script + done.stdout + done.stderr)
        return done

    def throng(self, arguments: str, status: int = 0) -> Any:  # noqa: ANN401
        return json.loads(self.shell(f"throng {arguments} --json", status).stdout)

    def edit(self, old: str, new: str) -> None:
        source = self.folder / "m/model.cpp"
        self.assertIn(old, source.read_text())
        source.write_text(source.read_text().replace(old, new))

    def test_templates_and_copies_run_as_they_are(self) -> None:
        shipped = [model["name"] for model in self.throng("models")["models"]]
        for name in ["steps", "team", *shipped]:
            with self.subTest(name):
                folder = f"'a \"copy\" $(of) {name}'"
                self.throng(f"new {folder} --template {name}")
                result = self.throng(f"run {folder}/experiment.toml --size 2 --seconds 0.1")
                self.assertEqual(result["status"], "done")

    def test_new_replaces_nothing(self) -> None:
        self.shell("mkdir m; echo mine > m/model.cpp")
        self.assertIn("already exists", self.shell("throng new m", 2).stderr)
        self.assertEqual(self.shell("ls m; cat m/model.cpp").stdout, "model.cpp\nmine\n")
        self.assertIn('"steps"', self.shell("throng new n --template stpes", 2).stderr)

    def test_a_replay_is_the_instance_of_the_run(self) -> None:
        self.throng("new m")
        self.throng("run m/experiment.toml --size 100 -o ensemble.h5")
        self.shell(
            "sed 's/0.7 }/0.7, steps = 3 }/; $a kind = \"sweep\"' m/experiment.toml > m/s.toml"
        )
        self.throng("run m/s.toml --size 10 -o sweep.h5")
        for result, row, arguments in (
            ("ensemble.h5", 77, "m/experiment.toml --instance 77"),
            ("sweep.h5", 24, "m/s.toml --point 2 --instance 4"),
        ):
            replayed = self.throng(f"replay {arguments}")
            with h5py.File(self.folder / result) as file:
                self.assertEqual(replayed["outputs"]["last"], file["instances/last"][row])

    def test_a_row_of_any_result_is_replayed(self) -> None:
        self.throng("new m")
        self.shell("""sed '$a kind = "sensitivity"\\nreplicas = 3' m/experiment.toml > m/s.toml""")
        self.throng("run m/s.toml --set 'noise={ from = 0, to = 0.2 }' --size 8 -o sobol.h5")
        for seed in (5, 6):
            self.throng(f"run m/experiment.toml --size 50 --seed {seed} -o job-{seed}.h5")
        self.assertEqual(self.throng("merge job-*.h5 -o all.h5")["instances"], 100)
        for result, row in (("sobol.h5", 1), ("sobol.h5", 41), ("sobol.h5", 95), ("all.h5", 77)):
            replayed = self.throng(f"replay {result} --model m --instance {row}")
            with h5py.File(self.folder / result) as file:
                self.assertEqual(replayed["outputs"]["last"], file["instances/last"][row])
                self.assertEqual(replayed["parameters"]["rate"], file["instances/rate"][row])
        self.assertIn(
            "0 to 95", self.shell("throng replay sobol.h5 --model m --instance 96", 2).stderr
        )

    def test_a_fit_is_replayed_at_its_best_and_where_it_crashed(self) -> None:
        self.throng("new m")
        self.shell("""sed '$a kind = "fit"\\nminimise = "last"' m/experiment.toml > m/f.toml""")
        fit = self.throng("run m/f.toml --size 1 --seconds 1 -o fit.h5")
        replayed = self.throng("replay fit.h5 --model m")
        self.assertEqual(replayed["parameters"], fit["best"]["parameters"])
        self.assertEqual(replayed["outputs"]["last"], fit["best"]["objective"])

        self.edit("in.out.last =", "assert(int(1e9 * population) % 97 != 0); in.out.last =")
        for size in (1, 3):
            error = self.throng(f"run m/f.toml --size {size}", 1)["error"]
            options = error.split("give throng replay ")[1]
            self.assertIn("failed assert", self.throng(f"replay m/f.toml {options}", 1)["error"])

    def test_check_finds_what_a_run_does_not(self) -> None:
        self.throng("new m")
        self.edit("i < throng::length::time", "i <= throng::length::time")
        found = self.throng("check m/experiment.toml", 1)["findings"][0]["sentence"]
        self.assertRegex(found, r"model.cpp:19: instance \d .* index 41 out of bounds")

    def test_check_says_where_precisions_part(self) -> None:
        self.throng("new m")
        self.edit("[i] = population;", "[i] = i < 10 ? 0 : (population + real(1e9)) - real(1e9);")
        found = self.throng("check m/experiment.toml --precision single")["findings"][2]
        self.assertEqual(found["verdict"], "caution")
        self.assertIn("instance 0, where population at time = 5 day", found["sentence"])

    @unittest.skipUnless(shutil.which("gdb"), "gdb is absent")
    def test_gdb_stops_in_the_model(self) -> None:
        self.throng("new m")
        replay = "throng replay m/experiment.toml --instance 9 --gdb"
        printed = self.shell(f"printf 'print in.replica\\nkill\\n' | {replay}").stdout
        self.assertIn("model.cpp:12", printed)
        self.assertIn("$1 = 9", printed)


if __name__ == "__main__":
    unittest.main()
