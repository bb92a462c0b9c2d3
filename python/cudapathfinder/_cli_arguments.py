"""The command line's grammar and help."""

import argparse

from . import __version__

EXAMPLES = """\
examples:
  cudapathfinder                                   what is installed
  cudapathfinder doctor                            what is wrong, and how to fix it
  cudapathfinder find --cuda 12 cublas             one path
  cudapathfinder run --for ctranslate2 -- python transcribe.py
  cudapathfinder run --build -- nvcc x.cu -lcublas

exit status: 0, 1 for a miss or a problem found, 2 for wrong usage"""

# Each command's summary, and an example.
COMMANDS = {
    "list": ("show every component, and the copies that it hides", "list --cuda 12"),
    "find": ("print the path of one component", "find --headers cudart"),
    "explain": ("show where the search went, and why it chose as it did", "explain cublas cudnn"),
    "doctor": ("say what is wrong here, and the command that fixes it", "doctor"),
    "needs": ("show what a package wants of CUDA, and what it would get", "needs onnxruntime"),
    "run": ("run a command with one consistent CUDA", "run --for ctranslate2 -- python app.py"),
    "env": ("print the variables that run would set", "env --build --shell fish | source"),
    "activate": ("preload for packages whenever they are imported", "activate ctranslate2"),
    "deactivate": ("undo activate", "deactivate"),
    "home": ("make a CUDA_HOME, and print its path", "home ./cuda"),
    "flags": ("print what gcc needs to build against components", "flags --libs cublas cudart"),
}

KINDS = {
    "headers": "a header set",
    "tool": "a program, such as nvcc",
    "bitcode": "a bitcode library, such as device",
    "static": "a static library",
}


def parse(words: "list[str]") -> argparse.Namespace:
    """Parse a command line. Options may come before the command, and the default one is list."""
    parser = argparse.ArgumentParser(
        prog="cudapathfinder",
        description="Find CUDA however it was installed, and diagnose it.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"cudapathfinder {__version__}")
    _add_search(parser, roots="early_roots")
    _add_json(parser)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", prog=parser.prog)
    # Making a parser takes time, so a command that comes first gets only its own.
    for name in words[:1] if words and words[0] in COMMANDS else COMMANDS:
        summary, example = COMMANDS[name]
        command = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            epilog=f"example: cudapathfinder {example}",
            allow_abbrev=False,
        )
        _add_own(command, name)
        _add_search(command, roots="roots")
    arguments = parser.parse_args(words)
    if arguments.command == "run":
        if arguments.program[:1] == ["--"]:
            del arguments.program[0]
        if not arguments.program or not arguments.program[0]:
            commands.choices["run"].error("give a command to run, after --")
    return arguments


def _add_search(parser: argparse.ArgumentParser, roots: str) -> None:
    # With a default, a command's parser would overwrite what came before the command.
    group = parser.add_argument_group("where to search", argument_default=argparse.SUPPRESS)
    group.add_argument("--cuda", metavar="MAJOR", help="the CUDA major, such as 12")
    group.add_argument("--prefer", choices=("wheels", "system"), help="which comes first")
    group.add_argument(
        "--root", dest=roots, action="append", metavar="DIR", help="search DIR first (repeatable)"
    )


def _add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print JSON")


def _add_own(parser: argparse.ArgumentParser, command: str) -> None:
    add = parser.add_argument
    if command in ("find", "explain"):
        kinds = parser.add_mutually_exclusive_group()
        for kind, what in KINDS.items():
            kinds.add_argument(
                f"--{kind}", dest="kind", action="store_const", const=kind, help=what
            )
    if command in ("find", "explain", "flags"):
        count: int | str = 1 if command == "find" else "+"
        add("names", nargs=count, metavar="NAME", help="a component or a file name")
    if command in ("run", "env"):
        add(
            "--for",
            dest="packages",
            action="append",
            metavar="PACKAGE",
            help="take the CUDA major that this package or file needs",
        )
        add("--build", action="store_true", help="also set CUDA_HOME and PATH, for compiling")
    if command == "run":
        add("program", nargs=argparse.REMAINDER, metavar="-- COMMAND...", help="what to run")
        return
    if command == "needs":
        add("packages", nargs=1, metavar="PACKAGE|FILE", help="it is read, and not imported")
    elif command == "env":
        add("--shell", choices=("sh", "fish", "powershell"), help="sh, or on Windows powershell")
    elif command == "activate":
        add("packages", nargs="+", metavar="PACKAGE", help="its import name, or its name on PyPI")
    elif command == "deactivate":
        add("packages", nargs="*", metavar="PACKAGE", help="only these, and not all")
    elif command == "home":
        add("dir", nargs="?", metavar="DIR", help="make it here, and not in your cache")
    elif command == "flags":
        add("--cflags", action="store_true", help="the compiler's flags")
        add("--libs", action="store_true", help="the linker's flags")
    _add_json(parser)
