"""Every linter and formatter. All of them run, so that one pass shows every finding."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from tools import build_library, system
from tools.build_library import ROOT, BuildError
from tools.steps import check_names, run_each
from tools.workspace import BUILD, environment, output, pins, run, use_go

STATICCHECK = "honnef.co/go/tools/cmd/staticcheck@v0.8.2"
ACTIONLINT = "github.com/rhysd/actionlint/cmd/actionlint@v1.7.12"
LINUX = {"GOOS": "linux", "CGO_ENABLED": "1"}
WINDOWS = {"GOOS": "windows", "GOARCH": "amd64", "CGO_ENABLED": "1", "CC": system.MINGW}


def gofmt() -> None:
    tool = Path(output(use_go(), "env", "GOROOT").strip(), "bin", "gofmt")
    sources = _sources("*.go", "finder/**/*.go", "tests/**/*.go", "tools/**/*.go")
    if untidy := output(tool, "-s", "-l", *sources).split():
        raise BuildError(f"run: gofmt -s -w {' '.join(untidy)}")


def go(env: dict[str, str]) -> None:
    _require_compiler(env)
    run(use_go(), "vet", "./...", env=env)
    run(_go_tool(STATICCHECK), "./...", env=env)


def c(compiler: str, env: dict[str, str]) -> None:
    """Compile the C files that Go picks for a platform, with warnings as errors."""
    _require_compiler(env)
    flags = "-O2 -Wall -Wextra -Werror"
    template = '{{range .CFiles}}{{$.Dir}}/{{.}}\t{{join $.CgoCFLAGS " "}}\n{{end}}'
    listing = output(use_go(), "list", "-f", template, "./finder/...", env=env)
    rows = [line.split("\t") for line in listing.splitlines() if line]
    if not rows:
        raise BuildError("there is no C file under finder/")
    BUILD.mkdir(parents=True, exist_ok=True)
    for file, own_flags in rows:
        run(compiler, *flags.split(), *own_flags.split(), "-c", file, "-o", BUILD / "lint.o")


def auditor() -> None:
    BUILD.mkdir(parents=True, exist_ok=True)
    flags = [*build_library.AUDITOR_FLAGS, *build_library.AUDITOR_LINK_FLAGS]
    flags += ["-Wall", "-Wextra", "-Werror"]
    run("gcc", *flags, *build_library.AUDITOR_SOURCES, "-o", BUILD / "lint.o")


def ruff() -> None:
    run(_python_tool("ruff"), "check", ".")


def ruff_format() -> None:
    run(_python_tool("ruff"), "format", "--diff", ".")


def mypy() -> None:
    run(_python_tool("mypy"), "--cache-dir", BUILD / "mypy")


def shellcheck() -> None:
    run(_python_tool("shellcheck"), *_sources("*.sh", "tools/*.sh", ".ci/*"))


def actionlint() -> None:
    workflows = _sources(".github/workflows/*.yml")
    run(_go_tool(ACTIONLINT), "-shellcheck", _python_tool("shellcheck"), *workflows)


CHECKS: dict[str, Callable[[], None]] = {
    "gofmt": gofmt,
    "go-linux": lambda: go(LINUX),
    "go-windows": lambda: go(WINDOWS),
    "c-linux": lambda: c("gcc", LINUX),
    "c-windows": lambda: c(system.MINGW, WINDOWS),
    "c-auditor": auditor,
    "ruff": ruff,
    "ruff-format": ruff_format,
    "mypy": mypy,
    "shellcheck": shellcheck,
    "actionlint": actionlint,
}


def check(names: list[str]) -> None:
    check_names("check", CHECKS, names)
    run_each(CHECKS, names)


def _require_compiler(env: dict[str, str]) -> None:
    if env.get("CC") == system.MINGW:
        system.require(system.MINGW_PACKAGE)


def _sources(*patterns: str) -> list[Path]:
    return sorted(file.relative_to(ROOT) for pattern in patterns for file in ROOT.glob(pattern))


def _python_tool(name: str) -> Path:
    return environment("lint", *pins("build"), *pins("lint")).with_name(name)


def _go_tool(package: str) -> Path:
    name, _, version = package.rpartition("/")[2].partition("@")
    tool = BUILD / "go-tools" / f"{name}-{version}" / name
    if not tool.exists():
        run(use_go(), "install", package, env={"GOBIN": str(tool.parent)})
    return tool
