"""How the child is started, and what happens where it can't be or goes wrong."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import fake, pins, real
from tests.support.process import mapped_here

LOADER, LIBC = mapped_here("ld-"), mapped_here("libc[.-]")


@pytest.mark.full
def test_the_child_runs_on_the_hosts_own_libc(ask, own_loader, tmp_path):
    libc = Path(shutil.copy(LIBC, tmp_path / "libc.so.6"))
    log = tmp_path / "log"
    trace = ["strace", "-f", "-o", log, "-s", "4096", "-e", "trace=execve,openat"]
    assert ask(
        " result = find() == want",
        "child",
        wrapper=[*trace, own_loader, "--library-path", tmp_path],
    )
    _, _, child = log.read_text().partition('libcudapathfinder.so"]')
    assert f'"{libc}"' in child and "linux-gnu/libc.so.6" not in child


def test_a_library_loaded_by_a_relative_path_survives_chdir(ask, own_library):
    assert ask(
        """
        library = ctypes.CDLL("./libcudapathfinder.so")
        os.chdir("/")
        library.find_library.restype = ctypes.c_char_p
        result = library.find_library(b"cublas", None).decode() == want and threads() == 1
        """,
        cwd=own_library.parent,
    )


VENDORED = "libcudapathfinder-1a2b3c4d.so"
PATCHES = {
    "run path": [["--set-rpath", "{folder}"]],
    "old-style run path": [["--force-rpath", "--set-rpath", "{folder}"]],
    "as auditwheel does": [["--set-soname", VENDORED], ["--force-rpath", "--set-rpath", "$ORIGIN"]],
}


@pytest.mark.full
@pytest.mark.parametrize("case", PATCHES)
def test_a_library_that_patchelf_changed_still_runs_as_a_child(ask, own_loader, tmp_path, case):
    library = tmp_path / "vendor.libs" / VENDORED
    library.parent.mkdir()
    shutil.copy(real.package_site() / "cudapathfinder" / "libcudapathfinder.so", library)
    source = "void _exit(int); __attribute__((constructor)) void die(void) { _exit(3); }"
    other_libc = fake.library(tmp_path / "other" / "libc.so.6", source=source)
    for options in PATCHES[case]:
        options = [option.format(folder=other_libc.parent) for option in options]
        subprocess.run(
            [real.site(pins.PATCHELF) / "bin" / "patchelf", *options, library], check=True
        )
    own_libc = shutil.copy(LIBC, tmp_path / "libc.so.6")
    # The stand-in loader notes the child's library path, which must lead to the host's own libc.
    script = f'#!/bin/sh\necho "$2" >{tmp_path}/log; exec {LOADER} "$@"'
    assert ask(
        """
        replace(loader, script.encode())
        root = os.path.dirname(want)
        reply = exchange("op", "load", "name", "cublas", "root", root, library=library)
        result = reply.get("path") == [want] and threads() == 1
        """,
        "child",
        wrapper=[own_loader, "--library-path", tmp_path],
        library=library,
        loader=own_loader,
        script=script,
    )
    assert f"{own_libc.parent}/" in (tmp_path / "log").read_text().strip().split(":")


def test_the_time_for_which_a_job_is_stopped_is_not_counted(ask, own_loader):
    script = f'#!/bin/sh\nkill -STOP $PPID; sleep 3; kill -CONT $PPID; exec {LOADER} "$@"'
    assert ask(
        """
        find()
        replace(loader, script.encode())
        os.environ["CUDAPATHFINDER_TIMEOUT"] = "2"
        result = find() == want
        """,
        "child",
        wrapper=[own_loader],
        loader=own_loader,
        script=script,
    )


NO_CHILD = {
    "deleted": ("os.unlink(library)", "removed or replaced"),
    "replaced": ("replace(library, b'another build')", "removed or replaced"),
    "loader not executable": ("os.chmod(loader, 0o644)", "Permission denied"),
    "exec refused": ("deny_exec(0x50000 | 1)", "Operation not permitted"),
    "exec kills": ("limit('CORE', 0); deny_exec(0)", "signal 31"),
    "exec fails late": ("replace(loader, b'#!/bin/sh\\nexit 127')", "without an answer"),
    "library out of reach": (
        f"replace(loader, b'#!/bin/sh\\nexec {LOADER} /nowhere')",
        "No such file",
    ),
}


@pytest.mark.parametrize("case", NO_CHILD)
def test_where_no_child_can_be_had_go_runs_inline(ask, own_library, own_loader, case):
    change, reason = NO_CHILD[case]
    kind, message = ask(
        f"""
        assert find() == want and threads() == 1
        {change}
        result = failure(find)
        del os.environ["CUDAPATHFINDER_ENGINE"]
        assert cpf.preload("cublas")[0].path == want and threads() > 1 and not has_children()
        """,
        "child",
        path=[own_library.parents[1]],
        wrapper=[own_loader],
        library=own_library,
        loader=own_loader,
    )
    assert kind == "ResolverError" and reason in message


def test_the_child_survives_a_filter_that_kills_whoever_chooses_a_cpu(ask):
    """systemd's SystemCallFilter=~@resources is one."""
    assert ask(" deny(0, x86_64=203, aarch64=122); result = find() == want", "child")


BAD_CHILD = {
    "killed": ("kill -KILL $$", "ended by signal 9"),
    "panics": ("printf '\\npanic: oh\\nstack' >&2; exit 2", "failed: panic: oh\n"),
    "hangs": ("exec sleep 600", "did not finish in 1 s.*CUDAPATHFINDER_TIMEOUT"),
    "babbles": ("printf 'not a message' >&0; exec sleep 600", "answer can't be read"),
    "stops short": ("printf '\\10\\0\\0\\0abc' >&0", "without an answer"),
}


@pytest.mark.parametrize("case", BAD_CHILD)
def test_a_child_that_goes_wrong_is_an_error(ask, own_loader, case):
    script, reason = BAD_CHILD[case]
    assert ask(
        """
        import re
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        assert find() == want
        before = descriptors()
        replace(loader, b"#!/bin/sh\\n" + script.encode())
        os.environ["BULK"] = "x" * bulk
        os.environ["CUDAPATHFINDER_TIMEOUT"] = "1" if "TIMEOUT" in reason else ""
        kind, message = failure(find)
        assert kind == "ResolverError" and re.search(reason, message), message
        result = threads() == 1 and not has_children() and descriptors() == before
        """,
        wrapper=[own_loader],
        loader=own_loader,
        script=script,
        reason=reason,
        bulk=1 << 20 if case == "killed" else 0,  # The host is still writing when it dies.
    )


def test_ctrl_c_ends_a_search_that_hangs(ask, own_loader):
    assert ask(
        """
        assert find() == want
        before = descriptors()
        replace(loader, b"#!/bin/sh\\nkill -INT $PPID; exec sleep 600")
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            find()
        except KeyboardInterrupt:
            result = not has_children() and descriptors() == before
        """,
        env={"CUDAPATHFINDER_TIMEOUT": 600},
        wrapper=[own_loader],
        loader=own_loader,
    )


def test_a_child_killed_unseen_is_not_taken_for_a_denied_exec(ask, own_loader):
    # The real child starts, and then ends silently. With SIGCHLD ignored, its status is lost.
    script = f'#!/bin/sh\nexec {LOADER} "$@" </dev/null'
    assert ask(
        """
        find()
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        replace(loader, script.encode())
        result = failure(find)[0] == "ResolverError" and threads() == 1
        """,
        wrapper=[own_loader],
        loader=own_loader,
        script=script,
    )


SHORTAGES = {
    "-v": "limit('AS', 400 << 20)",
    "-d": "limit('DATA', 24 << 20)",
    "-n": "limit('NOFILE', 5)",
    "-u": "os.getuid() or os.setuid(54321); limit('NPROC', 1)",  # Root has no such limit.
}


@pytest.mark.parametrize("engine", ["", "inline"])
@pytest.mark.parametrize("option", SHORTAGES)
def test_a_shortage_is_an_error_and_never_starts_go_inline(ask, engine, option):
    kind, message = ask(
        f"""
        import cudapathfinder._errors
        ctypes.CDLL(cpf._call.LIBRARY)
        {SHORTAGES[option]}
        result = failure(find)
        assert not handler_of(signal.SIGSEGV) and not has_children()
        """,
        engine,
        path=[real.package_site()],
    )
    assert kind == "ResolverError" and "ulimit" in message and option in message


def test_ranks_that_start_together_wait_out_a_shortage_of_tasks(ask):
    code = """
        def rank():
            os.close(start), os.read(started, 1)
            return "libc.so.6" in cpf.explain("libc.so.6")

        def tasks_of_user():
            count = 0
            for task in glob.glob("/proc/[0-9]*/task/*"):
                with contextlib.suppress(OSError):
                    count += os.stat(task).st_uid == os.getuid()
            return count

        import contextlib, glob, cudapathfinder._errors
        os.getuid() or os.setuid(54322)  # Root has no such limit.
        limit("NPROC", tasks_of_user() + 127)
        started, start = os.pipe()
        ranks = [in_fork(rank) for _ in range(64)]
        os.close(start)
        result = sum(map(passed, ranks))
    """
    assert ask(code, path=[real.package_site()]) == 64


def test_what_the_error_says_a_search_needs_is_enough(ask):
    assert ask("""
        import re

        def report_the_error():
            limit("AS", 400 << 20)
            os.write(writer, failure(find)[1].encode())

        reader, writer = os.pipe()
        passed(in_fork(report_the_error))
        message = os.read(reader, 4096).decode()
        needs = re.search(r"([\\d.]+) GB of address space and (\\d+) MB", message)
        limit("AS", int(float(needs[1]) * 2**30)), limit("DATA", int(needs[2]) << 20)
        soft_limit("STACK", 1 << 30)
        result = all(find() == want for _ in range(20))
    """)


@pytest.mark.parametrize(
    ("name", "value", "works"),
    [
        ("ENGINE", ' "Child"\r', True),
        ("ENGINE", "fork", False),
        ("TIMEOUT", "'90' ", True),
        ("TIMEOUT", "0", False),
        ("TIMEOUT", "1.5", False),
        ("TIMEOUT", "9" * 50, False),
    ],
)
def test_the_gates_own_variables(ask, name, value, works):
    variable = f"CUDAPATHFINDER_{name}"
    if works:
        assert ask(" result = find() == want", env={variable: value})
    else:
        kind, message = ask(" result = failure(find)", env={variable: value})
        assert kind == "ResolverError" and variable in message and "must be" in message
