"""Builds the Go program into the wheel. GOOS and GOARCH choose the machine that it is for."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).resolve().parent.parent

# The program links no C library, so one Linux build serves glibc and musl. Go needs macOS 12.
PLATFORMS = {
    ("linux", "amd64"): "manylinux2014_x86_64.musllinux_1_1_x86_64",
    ("linux", "arm64"): "manylinux2014_aarch64.musllinux_1_1_aarch64",
    ("darwin", "amd64"): "macosx_12_0_x86_64",
    ("darwin", "arm64"): "macosx_12_0_arm64",
    ("windows", "amd64"): "win_amd64",
    ("windows", "arm64"): "win_arm64",
}


def version() -> str:
    """The changelog's newest version. One that is not yet released is marked so, with the commit if there is one."""
    heading = re.search(r"(?m)^## (\d+\.\d+\.\d+)( \(unreleased\))?", (ROOT / "CHANGELOG.md").read_text(encoding="utf-8"))
    if heading is None:
        raise RuntimeError("CHANGELOG.md has no heading such as '## 1.2.3'")
    if not heading[2]:
        return heading[1]
    if not (ROOT / ".git").exists():
        return heading[1] + ".dev0"
    commit = run("git", "describe", "--always", "--exclude=*", "--dirty=.dirty")
    return f"{heading[1]}.dev0+g{commit.strip()}"


def run(*command: str) -> str:
    return subprocess.check_output(command, cwd=ROOT, env={**os.environ, "CGO_ENABLED": "0"}, encoding="utf-8")


def licenses() -> str:
    """Forage's licence, and the notices of all that is compiled into it."""
    listed = run("go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", "./cmd/forage")
    modules = dict(line.split(" ", 1) for line in sorted(listed.splitlines()) if line)
    parts = [(ROOT / "LICENSE").read_text(encoding="utf-8")]
    for name, folder in {"Go": run("go", "env", "GOROOT").strip(), **modules}.items():
        for file in sorted(Path(folder).iterdir()):
            if file.is_file() and re.match("(?i)licen[cs]e|copying|notice", file.name):
                parts.append(f"== {name}: {file.name}\n\n{file.read_text(encoding='utf-8', errors='replace')}")
    return "\n\n".join(parts)


class ProgramHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if shutil.which("go") is None:
            raise RuntimeError("Building Forage needs Go, from https://go.dev/dl. A release's wheel does not.")
        system, processor, suffix = run("go", "env", "GOOS", "GOARCH", "GOEXE").splitlines()
        self.scratch = TemporaryDirectory()
        # An editable install runs the package where it lies.
        folder = Path(self.root, "src", "forage") if version == "editable" else Path(self.scratch.name)
        program, notices = folder / f"forage{suffix}", Path(self.scratch.name, "LICENSES.txt")
        stamp = f"{run('go', 'list', './crawler/fetch').strip()}.release={self.metadata.version}"
        run("go", "build", f"-ldflags=-s -w -X {stamp}", "-o", str(program), "./cmd/forage")
        notices.write_text(licenses(), encoding="utf-8")
        if version != "editable":
            build_data["force_include"].update({str(file): f"forage/{file.name}" for file in (program, notices)})
        build_data["pure_python"] = False
        if (system, processor) in PLATFORMS:
            build_data["tag"] = "py3-none-" + PLATFORMS[system, processor]
        else:
            build_data["infer_tag"] = True

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
