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

    def test_new_prints_a_command_that_runs(self) -> None:
        self.assertIn("run 'my model/experiment.toml'", self.shell("throng new 'my model'").stdout)

    def write_model(self, parameters: str, value: str) -> None:
        (self.folder / "model.toml").write_text(
            "name = 'm'\naxes = [{ name = 't', values = [0, 0.5, 1] }, "
            "{ name = 'long', length = 1e5 }]\n"
            f"parameters = [{parameters}]\noutputs = [{{ name = 'y' }}]\n"
        )
        source = f"void run(throng::Instance& in) {{ in.out.y = {value}; }}"
        (self.folder / "model.cpp").write_text(source)
        (self.folder / "e.toml").write_text("model = '.'\nstudy.size = 2\n")

    def test_awkward_names_stay_apart(self) -> None:
        self.write_model(
            "{ name = 'w', axes = ['t', 't'], default = 1 }, "
            "{ name = 'nullptr', default = 0, min = 1 }, "
            "{ name = 'sign', type = 'choice', choices = ['+', '-'], default = '+' }",
            "100 * in.p.w[0][0] + 10 * in.p.w[0][1] + in.p.w[1][0] + int(in.p.sign)",
        )
        for setting, y in (("w.0=7", 771), ("w.0.5=7", 117), ("w.0.0=7", 711), ("sign=-", 112)):
            outputs = self.throng(f"run e.toml --set {setting} -o r.h5 --force")["outputs"]
            self.assertEqual(outputs["y"]["mean"], y)
        self.assertEqual(self.throng("extend r.h5 --model . --size 3")["instances"], 3)
        scored = self.shell("printf 'w.0.0\\n7\\n\\n' | throng score e.toml").stdout
        self.assertEqual(scored.split(), ["y,failed", "711,0"])

    def test_impossible_defaults_are_refused(self) -> None:
        for keys, cause in (
            ("axes = ['long', 'long'], default = 1", "w has over 10,000,000 elements"),
            ("axes = ['t'], default = []", "w has an empty default"),
            ("type = 'integer', default = 1e10", "the default of w must be from"),
        ):
            self.write_model(f"{{ name = 'w', {keys} }}", "0")
            self.assertIn(f"model.toml: {cause}", self.shell("throng run e.toml", 2).stderr)
        (self.folder / "a.ant").write_bytes("# note\rx' =\xa0-x; x = 1\rmax_steps = 1e10".encode())
        refusal = self.shell("throng translate a.ant -o a", 2).stderr
        self.assertIn("a.ant:3: max_steps must be from 1 to", refusal)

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
