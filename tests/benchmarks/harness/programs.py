"""Runs Throng and its peers."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BENCHMARKS = Path(__file__).resolve().parents[1]
ROOT = BENCHMARKS.parents[1]
EXAMPLES = ROOT / "resources/examples"
CORES = len(os.sched_getaffinity(0))


class Absent(Exception):
    """Why a figure cannot be measured on this machine."""


def last_line(text: str) -> str:
    return (text.strip().splitlines() or ["no message"])[-1][:160]


def sets(**parameters: object) -> list[str]:
    return [f"--set={name}={value}" for name, value in parameters.items()]


@dataclass
class Finished:
    """A process that ended well."""

    output: str
    seconds: float
    processor_seconds: float
    megabytes: float

    @property
    def result(self) -> Any:
        return json.loads(self.output)

    @property
    def rate(self) -> float:
        """Instances a second, from the first launch to the last result."""
        result = self.result
        if result["instances"] == 0:
            raise Absent("no instance finished in time")
        return float(result["instances"] / result["seconds"]["running"])


def finish(*command: object) -> Finished:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        start = time.perf_counter()
        try:
            process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=messages)
        except OSError as error:
            raise Absent(str(error)) from error
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        messages.seek(0)
        if process.returncode != 0:
            raise Absent(last_line(messages.read()))
        processor = usage.ru_utime + usage.ru_stime
        return Finished(output.read(), seconds, processor, usage.ru_maxrss / 1024)


@dataclass
class Bench:
    """What the command line chose, and a folder for files that nobody keeps."""

    throng: Path
    device: str
    circuits: Path | None
    scale: float
    folder: Path
    printscore: Path | None
    respy: str

    def run(self, experiment: Path, *options: object, device: str = "") -> Finished:
        device = device or self.device
        return finish(self.throng, "run", experiment, "--json", "--device", device, *options)

    def size(self, instances: float) -> str:
        return f"--size={max(1, round(instances * self.scale))}"

    def compile(self, experiment: Path, *options: object, device: str = "") -> Finished:
        """Fills the cache, and runs next to nothing."""
        return self.run(experiment, *options, "--seconds", 0.001, device=device)

    def circuit(self, name: str) -> Path:
        if self.circuits is None or not (self.circuits / name).exists():
            raise Absent(f"--circuits must name a folder with flyOpt's {name}")
        return self.circuits / name

    def write(self, text: str) -> Path:
        """A new experiment."""
        handle, name = tempfile.mkstemp(".toml", dir=self.folder)
        with open(handle, "w") as file:
            file.write(text)
        return Path(name)


class Peer:
    """A program that compiles at once, says "ready", and times nothing until it is answered."""

    def __init__(self, *command: object) -> None:
        environment = {
            "PEER_TAKES_TURNS": "1",
            "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
            **os.environ,
        }
        self.messages = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        try:
            self.process = subprocess.Popen(
                list(map(str, command)),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.messages,
                env=environment,
                text=True,
                errors="replace",
            )
        except OSError as error:
            raise Absent(str(error)) from error
        self.said: list[str] = []

    @classmethod
    def python(cls, name: str, *arguments: object, python: str = sys.executable) -> "Peer":
        return cls(python, BENCHMARKS / "peers" / name, *arguments)

    @classmethod
    def compiled(cls, compiler: str, name: str, folder: Path, *arguments: str) -> "Peer":
        script = f'{compiler} "$1" -o "$2" && shift && echo ready && read go && "$@"'
        program = Path(tempfile.mkdtemp(dir=folder), "peer")
        return cls("sh", "-c", script, "sh", BENCHMARKS / "peers" / name, program, *arguments)

    @classmethod
    def cuda(cls, name: str, folder: Path) -> "Peer":
        return cls.compiled("nvcc -O3 -arch=native", name, folder)

    def await_ready(self) -> None:
        for line in self.process.stdout or []:
            if line.endswith("ready\n"):
                return
            self.said.append(line)

    def figures(self, key: str) -> list[Any]:
        """Gives it its turn, and returns those of its JSON lines that have the key."""
        if self.process.returncode is None:
            self.said += self.process.communicate("\n")[0].splitlines()
        lines = [json.loads(line) for line in self.said if line.startswith('{"')]
        if found := [line for line in lines if key in line]:
            return found
        self.messages.seek(0)
        errors = [line["error"] for line in lines if "error" in line]
        raise Absent(last_line(errors[0] if errors else self.messages.read()))

    def best(self, key: str) -> float:
        return float(max(line[key] for line in self.figures(key)))
