"""Installs the build into a new folder, and uses it from there."""

import gzip
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("THRONG_BUILD_DIR", ROOT / "build"))


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True, cwd="/")


class InstallTest(unittest.TestCase):
    prefix: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.prefix = Path(cls.enterClassContext(tempfile.TemporaryDirectory())) / "a prefix"
        output_of("cmake", "--install", BUILD, "--prefix", cls.prefix)

    def throng(self, *arguments: str | Path) -> str:
        return output_of(self.prefix / "bin/throng", *arguments)

    def test_it_has_all_that_the_build_has(self) -> None:
        resources = ROOT / "resources"
        wanted = [file.relative_to(BUILD) for file in BUILD.glob("lib/throng/*.so")]
        for file in resources.glob("*/**/*"):
            if file.parent.name != "icons":
                wanted.append("share/throng" / file.relative_to(resources))
        self.assertEqual([file for file in wanted if not (self.prefix / file).exists()], [])

    def test_an_example_runs(self) -> None:
        example = self.prefix / "share/throng/examples/gene-circuit.toml"
        self.assertEqual(json.loads(self.throng("run", example, "--json"))["instances"], 16)

    def test_the_man_page_has_every_command_and_option(self) -> None:
        packed = (self.prefix / "share/man/man1/throng.1.gz").read_bytes()
        page = gzip.decompress(packed).decode().replace("\\-", "-")
        sections = dict(re.findall(r'^\.SS "throng (\w+)(.*?)(?=^\.S[SH])', page, re.M | re.S))
        commands = re.findall(r"^  ([a-z]+) ", self.throng("--help"), re.M)
        self.assertIn("run", commands)
        self.assertEqual(list(sections), commands)
        for command in commands:
            for option in re.findall(r"--(?!help)[a-z-]+", self.throng(command, "--help")):
                self.assertIn(option, sections[command])

    def test_nothing_of_nvidia_or_mpi_is_needed_or_held(self) -> None:
        program = self.prefix / "bin/throng"
        self.assertNotRegex(output_of("ldd", program), r"lib(cuda|nvrtc|mpi)")
        self.assertNotRegex(output_of("nm", program), r"(?m) (cuda|nvrtc)[A-Z]\w+$")
        names = [file.name for file in self.prefix.rglob("*")]
        self.assertEqual([n for n in names if re.match("cuda|curand|libcuda|libnv", n)], [])

    def test_fetching_cuda_suits_the_driver_and_the_oldest_card(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        fetch = self.prefix / "bin/throng-fetch-cuda"
        for cards, chosen in (
            ("580.65, 9.0", "13"),
            ("580.65, 8.6\n580.65, 6.1", "12"),
            ("550.54, 9.0", "12"),
            ("470.82, 7.5", ""),
            ("No devices were found", ""),
        ):
            (folder / "nvidia-smi").write_text(f"#!/bin/sh\necho '{cards}'\n")
            (folder / "nvidia-smi").chmod(0o755)
            environment = os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"}
            done = subprocess.run(
                [fetch, "--which"], env=environment, capture_output=True, text=True
            )
            self.assertEqual((done.stdout.strip(), done.returncode), (chosen, 0 if chosen else 2))

        done = subprocess.run([fetch, "--cuda", "12", folder], capture_output=True, text=True)
        self.assertIn("holds other files", done.stderr)
        self.assertTrue((folder / "nvidia-smi").exists())


if __name__ == "__main__":
    unittest.main()
