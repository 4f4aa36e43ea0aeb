"""Opens result files as a user would: with h5py, and with xarray through both of its engines.

CTest sets THRONG_BUILD_DIR, and runs this with the system's Python.
"""

import json
import os
import subprocess
import tempfile
import tomllib
import unittest
from pathlib import Path

import h5py
import numpy as np
import xarray as xr

BUILD = Path(os.environ["THRONG_BUILD_DIR"])
ENGINES = ("h5netcdf", "netcdf4")


def contents(file: Path) -> tuple[list[str], list[str]]:
    """The paths of the groups and of the datasets."""
    groups = ["/"]
    datasets: list[str] = []
    with h5py.File(file) as root:
        root.visititems(
            lambda _, item: (groups if isinstance(item, h5py.Group) else datasets).append(item.name)
        )
    return groups, datasets


class ReadersTest(unittest.TestCase):
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        subprocess.run(
            [BUILD / "bin/result_file_test", "-silent", "writes_samples"],
            env=os.environ | {"THRONG_SAMPLE_FOLDER": str(cls.folder)},
            check=True,
        )

    def check_every_axis_is_labelled(self, file: Path) -> None:
        groups, datasets = contents(file)
        with h5py.File(file) as root:
            for dataset in (root[path] for path in datasets if path != "/throng/contents"):
                self.assertIsInstance(dataset.attrs["long_name"], str)
                self.assertIsInstance(dataset.attrs["units"], str)
                for axis, length in zip(dataset.dims, dataset.shape, strict=True):
                    if not h5py.h5ds.is_scale(dataset.id):
                        self.assertEqual([s.shape for s in axis.values()], [(length,)])
        for engine in ENGINES:
            seen = 0
            for group in groups:
                data = xr.load_dataset(file, group=group, engine=engine)
                self.assertEqual(set(data.dims), set(data.coords), f"{group} with {engine}")
                seen += len(data.variables)
            self.assertEqual(seen, len(datasets))

    def test_every_axis_is_labelled(self) -> None:
        for name in ("plain.h5", "empty.h5", "awkward.h5"):
            with self.subTest(name):
                self.check_every_axis_is_labelled(self.folder / name)

    def test_values_are_found_by_label(self) -> None:
        file = self.folder / "plain.h5"
        for engine in ENGINES:
            with self.subTest(engine):
                pattern = xr.load_dataset(file, group="arrays/pattern", engine=engine)
                self.assertEqual(pattern["mean"].dims, ("time", "gene"))
                self.assertEqual(pattern["mean"].sel(time=1.5, gene="Krüppel"), 4)
                self.assertEqual(pattern["time"].attrs, {"long_name": "Time", "units": "min"})

                distance = xr.load_dataset(file, group="scalars/distance", engine=engine)
                self.assertEqual(distance["mean"], 1 / 3)
                self.assertEqual(distance["mean"].attrs["units"], "µm")
                self.assertEqual(distance["quantiles"].sel(level=0.5), 5)
                self.assertEqual(distance["histogram"].sel(bin=1.5), 30)
                self.assertEqual(distance["mean_history"].sel(instances=10), 0.3)

                table = xr.load_dataset(file, group="instances", engine=engine).to_dataframe()
                np.testing.assert_array_equal(table.index, np.arange(70_000))
                np.testing.assert_array_equal(table["distance"], np.arange(70_000) / 2)
                self.assertEqual(table["rate"].dtype, np.float32)

                root = xr.load_dataset(file, engine=engine)
                self.assertEqual(root.attrs["format_version"], 1)
                self.assertEqual(root.attrs["status"], "cancelled")
                self.assertEqual(root["warnings"][0], "3 instances failed.")

    def test_the_experiment_is_toml(self) -> None:
        with h5py.File(self.folder / "plain.h5") as root:
            experiment = tomllib.loads(root["provenance/experiment"].asstr()[()])
        self.assertEqual(experiment["title"], "Größe")
        self.assertEqual(experiment["data"], {"panel": "people.csv"})

    def test_a_renamed_column_keeps_its_name_and_role(self) -> None:
        with h5py.File(self.folder / "awkward.h5") as root:
            found = {
                (column.attrs["role"], name)
                for name, column in root["instances"].items()
                if column.attrs.get("name") == "status"
            }
        self.assertEqual(found, {("output", "status_2"), ("parameter", "status_3")})

    def test_a_real_run(self) -> None:
        file = self.folder / "run.h5"
        example = BUILD / "share/throng/examples/gene-circuit.toml"
        printed = subprocess.run(
            [BUILD / "bin/throng", "run", example, "--size", "64", "-o", file, "--json"],
            stdout=subprocess.PIPE,
            check=True,
        )
        self.check_every_axis_is_labelled(file)
        table = xr.load_dataset(file, group="instances").to_dataframe()
        self.assertEqual(len(table), 64)
        outputs = json.loads(printed.stdout)["outputs"]
        self.assertTrue(outputs)
        for name, summary in outputs.items():
            self.assertEqual(
                xr.load_dataset(file, group=f"scalars/{name}")["mean"], summary["mean"]
            )
            np.testing.assert_allclose(table[table["status"] == 0][name].mean(), summary["mean"])
        self.assertNotIn(bytes(BUILD), file.read_bytes())

    def test_studies_on_the_command_line(self) -> None:
        def throng(*arguments: str | Path) -> bytes:
            return subprocess.check_output([BUILD / "bin/throng", *arguments])

        def run(name: str, lines: str, *options: str) -> Path:
            experiment = self.folder / f"{name}.toml"
            experiment.write_text(f"model = 'ishigami'\n{lines}")
            file = experiment.with_suffix(".h5")
            json.loads(throng("run", experiment, "-o", file, "--json", *options))
            self.check_every_axis_is_labelled(file)
            return file

        grid = run(
            "grid", "parameters = { x1 = [0], a = [1, 2], x2 = [0, 2] }\nstudy.kind = 'sweep'"
        )
        y = xr.load_dataset(grid, group="sweep/outputs/y")["mean"]
        np.testing.assert_allclose(y.sel(x1=0, a=2, x2=2), 2 * np.sin(2) ** 2)
        throng("export", grid, "-o", self.folder / "grid.csv")
        table = np.genfromtxt(self.folder / "grid.csv", delimiter=",", names=True)
        np.testing.assert_array_equal(table["y_mean"], y.values.ravel())

        drawn = "parameters.x1 = { from = 0, to = 1 }\n"
        run("design", drawn + "study.design = 'sobol'")
        indices = run("indices", drawn + "study.kind = 'sensitivity'")
        first = xr.load_dataset(indices, group="sensitivity/outputs/y")["first"]
        np.testing.assert_allclose(first.sel(parameter="x1"), 1, atol=0.05)

        file = run("until", drawn, "--until", "y=1%")
        self.assertTrue(
            json.loads(throng("extend", file, "--until", "y=0.1%", "--json"))["converged"]
        )
        with h5py.File(file) as root:
            self.assertEqual(len(root["instances/y"]), root.attrs["instances"])

        merged = self.folder / "merged.h5"
        throng("merge", run("other", drawn, "--seed", "2"), file, "-o", merged)
        self.check_every_axis_is_labelled(merged)
        with h5py.File(merged) as root:
            self.assertEqual(list(root["merged/seed"]), [1, 2])
            self.assertEqual(len(root["instances/y"]), sum(root["merged/rows"]))
            np.testing.assert_allclose(np.mean(root["instances/y"]), root["scalars/y/mean"][()])


if __name__ == "__main__":
    unittest.main()
