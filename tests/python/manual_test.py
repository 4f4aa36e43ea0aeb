"""Runs the manual's listings, page by page, and follows its links.

docs/testing.md says what a listing's fence may carry.
"""

import functools
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("THRONG_BUILD_DIR", ROOT / "build")) / "bin/throng"
DATA = Path(os.environ.get("THRONG_TEST_DATA", ROOT.parent / "shared/data"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]

LISTING = re.compile(r"^```(\w*)(?: (\w+)=(\S+))?\n(.*?)^```", re.MULTILINE | re.DOTALL)
# Lines that install, build or time something, or need a cluster.
NOT_RUN = re.compile(
    r"^(sudo|cmake|sbatch|srun|scripts/(?!run \w)|\.ci/|tests/|build/bin/\w+_bench)"
    r"|tests/benchmarks/|^throng bench *(#|-|$)"
)

# Stands for `throng` on a page that shows no output. The last of an option counts.
TINY = f"""#!/bin/bash
case $1 in
  run | bench) tiny=(--size 2) ;;
  extend) echo >>extended && tiny=(--size $((300 * $(wc -l <extended)))) ;;
esac
if [[ $1 == run ]]; then
  tiny+=(--seconds 5)
  grep -q '^kind = "sensitivity"' "$2" && tiny=(--size 64)
  grep -q '^kind = "fit"' "$2" && tiny=(--seconds 0.5)
fi
exec '{PROGRAM}' "$@" "${{tiny[@]}}"
"""


def prose_of(page: Path) -> str:
    return re.sub(r"(?m)^    .*", "", LISTING.sub("", page.read_text()))


def anchors_of(page: Path) -> list[str]:
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@functools.cache
def help_of(*command: str) -> str:
    return subprocess.check_output([PROGRAM, *command, "--help"], text=True)


class Reader:
    """Someone who follows one page, in a folder of their own."""

    def __init__(self, folder: Path, tiny: bool) -> None:
        self.folder = folder
        self.printed = ""
        for file in [ROOT / "resources", *DATA.glob("*/*")]:
            if file.suffix != ".md" and not (folder / file.name).exists():
                (folder / file.name).symlink_to(file)
        self.write("bin/throng", TINY if tiny else f"#!/bin/sh\nexec '{PROGRAM}' \"$@\"\n", "w")
        (folder / "bin/throng").chmod(0o755)

    def write(self, name: str, text: str, mode: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (self.folder / name).open(mode) as file:
            file.write(text)

    def call(self, command: list[str], status: int = 0) -> None:
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=os.environ | {"PATH": f"{self.folder}/bin:{os.environ['PATH']}"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        self.printed = done.stdout + done.stderr
        assert done.returncode == status, f"{command[-1]}\ngave {done.returncode}: {self.printed}"

    def follow(self, language: str, key: str, value: str, text: str) -> None:
        if key in ("file", "append"):
            self.write(value, text, "w" if key == "file" else "a")
        elif language == "text":
            assert text.strip() in self.printed, f"{text}is not in: {self.printed}"
        elif language == "python":
            self.call([sys.executable, "-c", text])
        elif language == "toml" and re.search(r'^model = "[\w-]+"', text, re.MULTILINE):
            self.write("listing.toml", text, "w")
            self.call(["throng", "run", "listing.toml"])
        elif language == "sh":
            if key == "data" and not (self.folder / value).exists():
                raise unittest.SkipTest(f"{value} is absent: set THRONG_TEST_DATA")
            lines = text.replace("\\\n", "").splitlines()
            script = "\n".join(line for line in lines if not NOT_RUN.search(line))
            script = re.sub(r"scripts/run|build/bin/throng", "throng", script)
            self.call(["bash", "-ec", script], int(value) if key == "status" else 0)


class ManualTest(unittest.TestCase):
    def test_listings_run(self) -> None:
        for page in PAGES:
            listings = LISTING.findall(page.read_text())
            with tempfile.TemporaryDirectory() as folder, self.subTest(page.name):
                shows_output = any(language == "text" for language, *_ in listings)
                reader = Reader(Path(folder), tiny=not shows_output)
                for language, key, value, text in listings:
                    if (key, value) != ("run", "no"):
                        reader.follow(language, key, value, text)

    def test_links_lead_somewhere(self) -> None:
        for page in PAGES:
            for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose_of(page)):
                with self.subTest(page=page.name, link=link):
                    name, _, anchor = link.partition("#")
                    target = page.parent / name if name else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors_of(target))

    def test_the_readme_leads_to_every_page(self) -> None:
        readme = (ROOT / "README.md").read_text()
        pages = [str(page.relative_to(ROOT)) for page in (ROOT / "docs").rglob("*.md")]
        self.assertEqual([page for page in pages if f"]({page}" not in readme], [])

    def test_named_files_exist(self) -> None:
        path = r"(?<![\w/.-])(?:app|core|cuda|ui|resources|scripts|tests|packaging)/[\w./*-]*[\w*]"
        for page in PAGES:
            for name in re.findall(path, page.read_text()):
                with self.subTest(page=page.name, name=name):
                    self.assertTrue(any(ROOT.glob(name.rstrip("*") + "*")))

    def test_named_commands_and_options_exist(self) -> None:
        for page in PAGES:
            for command, rest in re.findall(
                r"(?:^|`)throng ([a-z]+)(?![\w./-])([^`\n#|]*)", page.read_text(), re.MULTILINE
            ):
                with self.subTest(page=page.name, command=command + rest):
                    self.assertIn(f"\n  {command} ", help_of())
                    for option in re.findall(r"(?<![\w-])--[a-z-]+", rest):
                        self.assertIn(option, help_of(command))

    def test_every_command_is_described(self) -> None:
        page = (ROOT / "docs/command-line.md").read_text()
        commands = re.findall(r"^  ([a-z]+) ", help_of(), re.MULTILINE)
        self.assertIn("run", commands)
        self.assertEqual([name for name in commands if f"`throng {name}" not in page], [])


if __name__ == "__main__":
    unittest.main()
