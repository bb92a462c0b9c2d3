"""The command line's grammar and help, as a table.

A new command is one entry of COMMANDS, and a new option is one Argument in its command's entry.
Each argument reaches the library as records under its key: a flag as "1", and a list as one record
for each item.
"""

import argparse

from . import __version__, _call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from ._types import Records

EXAMPLES = """\
examples:
  cudapathfinder                                   what is installed
  cudapathfinder doctor                            what is wrong, and how to fix it
  cudapathfinder doctor -- python train.py         the loads that fail in a command
  cudapathfinder find --cuda 12 cublas             one path
  cudapathfinder run --for ctranslate2 -- python transcribe.py
  cudapathfinder run --build -- nvcc x.cu -lcublas

exit status: 0, 1 for a miss or a problem found, 2 for wrong usage"""

# A command's parser overwrites what came before the command, so that is stored under other names.
_EARLY = "early "


def as_given(key: str, values: "Iterable[str]") -> "Records":
    return tuple(item for value in values for item in (key, value))


def not_empty(key: str, values: "Iterable[str]") -> "Records":
    return as_given(key, [_call.filled(key, value) for value in values])


def first_word(key: str, values: "Iterable[str]") -> "Records":
    """For the command to run, whose own arguments are no concern of the library's."""
    return (key, next(iter(values)))


class Argument:
    """An option or an operand.

    `key` names its records, and `send` makes them. `flag` is an option's spelling; an operand has
    none. Options of one command that share a key exclude each other. `settings` go to argparse.
    """

    def __init__(
        self,
        key: str,
        flag: "str | None" = None,
        *,
        send: "Callable[[str, Iterable[str]], Records]" = as_given,
        **settings: "Any",
    ) -> None:
        self.key, self.flag, self.send, self.settings = key, flag, send, settings


class Command:
    """A command. `more` returns records that only this Python can supply."""

    def __init__(
        self,
        summary: str,
        example: str,
        *arguments: Argument,
        more: "Callable[[], Records]" = tuple,
        details: str = "",
    ) -> None:
        self.details = details
        self.summary, self.example, self.arguments, self.more = summary, example, arguments, more


def switch(name: str, help: str) -> Argument:
    """Return the option --NAME, which takes no value."""
    return Argument(name, f"--{name}", action="store_const", const="1", help=help)


def site_records() -> "Records":
    """Name the folders in which Python reads .pth files: the environment's, then the user's."""
    import site
    import sysconfig

    user = ("site", site.getusersitepackages()) if site.ENABLE_USER_SITE else ()
    return ("site", sysconfig.get_path("purelib"), *user)


# Every command takes these.
SEARCH = (
    Argument("cuda", "--cuda", send=not_empty, metavar="MAJOR", help="the CUDA major, such as 12"),
    Argument("prefer", "--prefer", choices=("wheels", "system"), help="which comes first"),
    Argument(
        "root",
        "--root",
        send=_call.path_records,
        action="append",
        metavar="DIR",
        help="search DIR first (repeatable)",
    ),
)
JSON = switch("json", "print JSON")
IGNORE = Argument(
    "ignore",
    "--ignore",
    action="append",
    metavar="FINDING[:WORD]",
    help="make a problem a remark; WORD narrows it to one library, file or package (repeatable)",
)
PYTHON = Argument(
    "interpreter",
    "--python",
    send=not_empty,
    metavar="PATH",
    help="examine this interpreter, or environment's folder, which need not have cudapathfinder",
)
PROGRAM = Argument(
    "program",
    send=first_word,
    nargs=argparse.REMAINDER,
    metavar="-- COMMAND...",
    help="what to run",
)
KINDS = [
    Argument("kind", f"--{kind}", action="store_const", const=kind, help=what)
    for kind, what in (
        ("headers", "a header set"),
        ("tool", "a program, such as nvcc"),
        ("bitcode", "a bitcode library, such as device"),
        ("static", "a static library"),
    )
]
NAMES = Argument("name", nargs="+", metavar="NAME", help="a component or a file name")
ENVIRONMENT = (
    Argument(
        "for",
        "--for",
        action="append",
        metavar="PACKAGE",
        help="take the CUDA major that this package or file needs",
    ),
    switch("build", "also set CUDA_HOME and PATH, for compiling"),
)
# These answer for another machine, such as a compute node from a login node.
MACHINE = (
    Argument(
        "gpu",
        "--gpu",
        send=not_empty,
        action="append",
        metavar="GPU",
        help="answer for this GPU, such as sm_120, 8.6 or 86 (repeatable)",
    ),
    Argument(
        "driver",
        "--driver",
        send=not_empty,
        metavar="VERSION",
        help="answer for this driver, such as 535.104",
    ),
)

_ALWAYS_SENT = (*SEARCH, JSON, PYTHON, PROGRAM)

COMMANDS = {
    "list": Command(
        "show every component, and the copies that it hides", "list --cuda 12", PYTHON, JSON
    ),
    "find": Command(
        "print the path of one component",
        "find --headers cudart",
        *KINDS,
        Argument("name", metavar="NAME", help="a component or a file name"),
        PYTHON,
        JSON,
    ),
    "explain": Command(
        "show where the search went, and why it chose as it did",
        "explain cublas cudnn",
        *KINDS,
        NAMES,
        PYTHON,
        JSON,
    ),
    "doctor": Command(
        "say what is wrong here, and the command that fixes it",
        "doctor torch",
        Argument("for", nargs="*", metavar="PACKAGE", help="by default, all that use CUDA"),
        switch("all", "also list every package and component"),
        switch("no-import", "only read the packages, and run nothing of them"),
        IGNORE,
        switch("fix", "try cures on a copy of the environment, and apply one that works"),
        switch("yes", "with --fix, ask nothing"),
        # --fix starts a doctor in each copy, which leaves its findings in a file.
        Argument("checkup", "--checkup", help=argparse.SUPPRESS),
        switch("checkup-all", argparse.SUPPRESS),
        *MACHINE,
        PYTHON,
        JSON,
        details="It reads each package, and then imports it in a process of its own. "
        "With -- COMMAND... it runs that command instead, and explains the loads that failed.",
    ),
    "needs": Command(
        "show what a package wants of CUDA, and what it would get",
        "needs onnxruntime",
        Argument("for", metavar="PACKAGE|FILE", help="it is read, and not imported"),
        *MACHINE,
        PYTHON,
        JSON,
    ),
    "check": Command(
        "say what is wrong with a built wheel, and what it should declare",
        "check --gpu sm_90 dist/*.whl",
        Argument("wheel", send=not_empty, nargs="+", metavar="WHEEL", help="it is not installed"),
        IGNORE,
        switch("strict", "make every remark a problem, unless it is ignored"),
        *MACHINE,
        JSON,
    ),
    "run": Command(
        "run a command with one consistent CUDA",
        "run --for ctranslate2 -- python app.py",
        *ENVIRONMENT,
        PYTHON,
        PROGRAM,
    ),
    "env": Command(
        "print the variables that run would set",
        "env --build --shell fish | source",
        *ENVIRONMENT,
        Argument(
            "shell",
            "--shell",
            choices=("sh", "fish", "powershell"),
            help="sh, or on Windows powershell",
        ),
        PYTHON,
        JSON,
    ),
    "activate": Command(
        "preload for packages whenever they are imported",
        "activate ctranslate2",
        Argument("for", nargs="+", metavar="PACKAGE", help="its import name, or its name on PyPI"),
        JSON,
        more=site_records,
    ),
    "deactivate": Command(
        "undo activate",
        "deactivate",
        Argument("for", nargs="*", metavar="PACKAGE", help="only these, and not all"),
        JSON,
        more=site_records,
    ),
    "home": Command(
        "make a CUDA_HOME, and print its path",
        "home ./cuda",
        Argument(
            "dir",
            send=_call.path_records,
            nargs="?",
            metavar="DIR",
            help="make it here, and not in your cache",
        ),
        PYTHON,
        JSON,
    ),
    "flags": Command(
        "print what gcc needs to build against components",
        "flags --libs cublas cudart",
        NAMES,
        switch("cflags", "the compiler's flags"),
        switch("libs", "the linker's flags"),
        switch("no-rpath", "leave out the run path, as a wheel's build must"),
        PYTHON,
        JSON,
    ),
}


def parse(words: "list[str]") -> "tuple[str, dict[str, list[str]]]":
    """Return the command's name, and its arguments' values by key.

    The search options, --python and --json may come before the command, which is list by default.
    """
    parser = argparse.ArgumentParser(
        prog="cudapathfinder",
        description="Find CUDA however it was installed, and diagnose it.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"cudapathfinder {__version__}")
    _add_arguments(parser, (PYTHON, JSON), _EARLY)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", prog=parser.prog)
    # Making a parser takes time, so a command that comes first gets only its own.
    for name in words[:1] if words and words[0] in COMMANDS else COMMANDS:
        command = COMMANDS[name]
        subparser = commands.add_parser(
            name,
            help=command.summary,
            description=f"{command.summary[0].upper()}{command.summary[1:]}. {command.details}",
            epilog=f"example: cudapathfinder {command.example}",
            allow_abbrev=False,
        )
        _add_arguments(subparser, command.arguments)
    words, watched = _without_watched_command(words)
    parsed = vars(parser.parse_args(words))
    name = parsed.pop("command") or "list"
    values = _values_by_key({**parsed, **watched})
    if name == "run" and values["program"][:1] == ["--"]:
        del values["program"][0]
    if mistake := _mistake_in(name, values):
        commands.choices[name].error(mistake)
    if "checkup-all" in values:
        values["for"] = []
        values.pop("program", None)
    return name, values


def _without_watched_command(words: "list[str]") -> "tuple[list[str], dict[str, list[str]]]":
    """Take off doctor's "-- COMMAND...", which argparse would read as more packages."""
    own = words[: words.index("--")] if "--" in words else words
    if own is words or next((word for word in own if word in COMMANDS), None) != "doctor":
        return words, {}
    return own, {"program": words[len(own) + 1 :]}


def _mistake_in(name: str, values: "dict[str, list[str]]") -> "str | None":
    """Return what is wrong with arguments that argparse has accepted."""
    if "program" in values and not any(values["program"][:1]):
        return "give a command to run, after --"
    if name == "doctor" and "program" in values and (values["for"] or "no-import" in values):
        return "a command to run goes with neither a PACKAGE nor --no-import"
    if "yes" in values and "fix" not in values:
        return "--yes goes with --fix"
    if "fix" in values and ("json" in values or "no-import" in values):
        return "--fix goes with neither --json nor --no-import"
    if "interpreter" in values and PYTHON not in COMMANDS[name].arguments:
        return f"{name} has no --python"
    return None


def records_of(name: str, values: "dict[str, list[str]]") -> "Records":
    """Return the records for a command and its arguments."""
    command = COMMANDS[name]
    senders = {argument.key: argument.send for argument in (*_ALWAYS_SENT, *command.arguments)}
    records: Records = ("command", name, *command.more())
    for key, given in values.items():
        records += senders[key](key, given)
    return records


def _add_arguments(
    parser: argparse.ArgumentParser, own: "tuple[Argument, ...]", prefix: str = ""
) -> None:
    keys = [argument.key for argument in own]
    shared = {key for key in keys if keys.count(key) > 1}
    groups: dict[str, Any] = {key: parser.add_mutually_exclusive_group() for key in shared}
    search = parser.add_argument_group("where to search")
    groups.update((argument.key, search) for argument in SEARCH)
    for argument in (*own, *SEARCH):
        flags = [argument.flag] if argument.flag else []
        group = groups.get(argument.key, parser)
        group.add_argument(*flags, dest=prefix + argument.key, **argument.settings)


def _values_by_key(parsed: "dict[str, Any]") -> "dict[str, list[str]]":
    """Join what came before the command with what came after: lists add up, or the later wins."""
    values: dict[str, list[str]] = {}
    for name in sorted(parsed, key=lambda name: not name.startswith(_EARLY)):
        key, value = name.removeprefix(_EARLY), parsed[name]
        if isinstance(value, list):
            values[key] = values.get(key, []) + value
        elif value is not None:
            values[key] = [value]
    return values
