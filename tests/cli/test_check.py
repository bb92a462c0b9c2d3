"""`check`, from the archive to the report. The rules themselves are tested in Go."""

import os
import random
import signal
import stat
import subprocess
import time
import zipfile

import pytest

from cudapathfinder import _cli_check
from tests.support import fake
from tests.support.command import AWKWARD, Command

INFO = "pkg-1.0.dist-info"


@pytest.fixture
def scratch(tmp_path):
    """The command's temporary folder, in which no test may leave anything."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    yield folder
    assert list(folder.iterdir()) == []


@pytest.fixture
def cli(tmp_path, scratch):
    return Command(tmp_path, TMPDIR=scratch)


@pytest.fixture(scope="module")
def core(tmp_path_factory):
    path = tmp_path_factory.mktemp("core") / "_core.so"
    to_wheel = fake.runpath("$ORIGIN/../nvidia/cuda_runtime/lib")
    return fake.library(path, needs={"libcudart.so.12": ["cudaFree"]}, flags=to_wheel).read_bytes()


def pack(path, *entries, requires=("nvidia-cuda-runtime-cu12",), claim=None):
    """Write a wheel. An entry is a name or a ZipInfo, and its bytes. `claim` may alter the last."""
    metadata = "Name: pkg\nVersion: 1.0\n" + "".join(f"Requires-Dist: {r}\n" for r in requires)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(f"{INFO}/METADATA", metadata)
        archive.writestr(f"{INFO}/WHEEL", f"Tag: py3-none-linux_{os.uname().machine}\n")
        for name, data in entries:
            archive.writestr(name, data)
        for attribute, value in (claim or {}).items():
            setattr(archive.infolist()[-1], attribute, value)
    return path


def refusal(cli, wheel):
    (checked,) = cli.json("check", wheel, status=1)["wheels"]
    (finding,) = checked["findings"]
    assert (checked["ok"], finding["check"]) == (False, "archive")
    return finding["message"]


def test_a_sound_wheel_passes_and_is_told_what_it_needs(cli, tmp_path, core):
    wheel = pack(tmp_path / "pkg.whl", ("pkg/_core.so", core), ("pkg/logo.png", b"\x89PNG"))
    text = cli("check", wheel.name).stdout
    assert "Requires-Dist: nvidia-cuda-runtime-cu12\n" in text
    assert "auditwheel repair --exclude libcudart.so.12 " in text
    assert text.startswith("pkg.whl, ") and text.endswith("No problems found.\n")


def test_each_fault_is_a_finding_and_each_wheel_has_its_own(cli, tmp_path, core):
    faulty = fake.library(
        tmp_path / "_core.so",
        needs={"libcudart.so.12": [], "libcusparse.so.12": []},
        undeclared=["cublasSetStream_v2"],
        flags=fake.runpath("/home/builder/lib"),
    )
    wheels = [
        pack(tmp_path / f"{AWKWARD}.whl", ("pkg-1.0.data/platlib/é.so", faulty.read_bytes())),
        tmp_path / "absent.whl",
        pack(tmp_path / "sound.whl", ("pkg/_core.so", core)),
    ]
    report = cli.json("check", *wheels, status=1)
    assert [(w["path"], w["ok"]) for w in report["wheels"]] == [
        (str(wheel), ok) for wheel, ok in zip(wheels, (False, False, True))
    ]
    first = report["wheels"][0]
    assert (report["ok"], first["cuda"], first["code"]) == (False, 12, [])
    assert first["requires"] == [f"nvidia-{n}-cu12" for n in ("cublas", "cuda-runtime", "cusparse")]
    assert first["exclude"] == ["libcudart.so.12", "libcusparse.so.12"]
    checks = [finding["check"] for finding in first["findings"]]
    assert checks == ["undeclared", "undeclared", "unreached", "not-linked", "run-path"]
    assert all("pkg-1.0.data/platlib/é.so" in finding["message"] for finding in first["findings"])


@pytest.mark.parametrize("name", ["pkg/_core.abi3.so", "pkg/libcore.so.1", "pkg/_CORE.PYD"])
@pytest.mark.parametrize("data", [b"", bytes(8192), b"version https://git-lfs.github.com/spec/v1"])
def test_a_file_with_only_the_name_of_an_extension_is_damaged(cli, tmp_path, name, data):
    (checked,) = cli.json("check", pack(tmp_path / "pkg.whl", (name, data)), status=1)["wheels"]
    (finding,) = checked["findings"]
    assert finding["check"] == "damaged" and name in finding["message"]


def test_an_ignored_problem_is_still_shown(cli, tmp_path, core):
    wheel = pack(tmp_path / "pkg.whl", ("pkg/_core.so", core), requires=())
    cli("check", "--ignore", "undeclared:cublas", wheel, status=1)
    assert "Remark (an ignored problem)" in cli("check", "--ignore", "undeclared", wheel).stdout
    (checked,) = cli.json("check", "--ignore", "undeclared:cudart", wheel)["wheels"]
    assert [(f["severity"], f["ignored"]) for f in checked["findings"]] == [("remark", True)]
    assert "undeclared" in cli("check", "--ignore", "undeclard", wheel, status=2).stderr


def test_it_answers_for_the_driver_that_is_given(cli, tmp_path, core):
    wheel = pack(tmp_path / "pkg.whl", ("pkg/_core.so", core))
    assert "needs driver 525" in cli("check", "--driver", "470", wheel, status=1).stdout
    assert "sm_86" in cli("check", "--gpu", "a100", wheel, status=2).stderr


@pytest.mark.parametrize("name", ["../x.py", "a/../../x.txt", "/x.py", "..\\x.py", "C:x.py"])
def test_an_entry_that_escapes_is_refused(cli, tmp_path, name):
    message = refusal(cli, pack(tmp_path / "pkg.whl", (name, b"")))
    assert name in message and "outside" in message


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ({"file_size": _cli_check.MAX_ENTRY_SIZE + 1}, "limit of 4,294,967,296 bytes"),
        ({"file_size": 10}, "damaged"),
        ({"file_size": 1 << 30}, "not of its stated size"),
        ({"CRC": 1}, "damaged"),
        ({"flag_bits": 1}, "encrypted"),
        ({"compress_type": zipfile.ZIP_LZMA}, "other than deflate"),
        ({"filename": "a" * 1025}, "limit of 1,024 characters"),
    ],
    ids=["huge", "understated", "overstated", "checksum", "encrypted", "lzma", "long-name"],
)
def test_a_bad_entry_is_refused_even_if_it_is_no_binary(cli, tmp_path, claim, words):
    wheel = pack(tmp_path / "pkg.whl", ("pkg/data.bin", bytes(1 << 20)), claim=claim)
    assert words in refusal(cli, wheel)


def test_entries_that_add_up_past_the_limit_are_refused_unread(cli, tmp_path):
    with zipfile.ZipFile(tmp_path / "pkg.whl", "w") as archive:
        for number in range(5):
            archive.writestr(f"{number}.py", "")
            archive.infolist()[-1].file_size = _cli_check.MAX_ENTRY_SIZE
    assert "limit of 17,179,869,184 bytes" in refusal(cli, "pkg.whl")


@pytest.mark.full
def test_too_many_entries_are_refused(cli, tmp_path):
    entries = ((zipfile.ZipInfo(str(number)), b"") for number in range(_cli_check.MAX_ENTRIES))
    assert "limit of 100,000 entries" in refusal(cli, pack(tmp_path / "pkg.whl", *entries))


def test_what_is_no_wheel_is_refused(cli, tmp_path, core):
    whole = pack(tmp_path / "half.whl", ("pkg/_core.so", core)).read_bytes()
    (tmp_path / "half.whl").write_bytes(whole[: len(whole) // 2])
    zipfile.ZipFile(tmp_path / "empty.zip", "w").close()
    os.mkfifo(tmp_path / "fifo")
    expected = {
        "half.whl": "damaged",
        "empty.zip": "not a wheel",
        "fifo": "not a regular file",
        ".": "not a regular file",
        "*.whl": "No such file",
    }
    wheels = cli.json("check", *expected, status=1)["wheels"]
    for wheel, words in zip(wheels, expected.values()):
        assert words in wheel["findings"][0]["message"]


def test_no_damage_to_an_archive_ends_in_a_traceback(cli, tmp_path, core):
    whole = pack(tmp_path / "pkg.whl", ("pkg/_core.so", core), ("pkg/é.py", b"x")).read_bytes()
    chance, names = random.Random(1), [f"{number}.whl" for number in range(300)]
    for name in names:
        data = bytearray(whole)
        for _ in range(3):  # The directory is at the end.
            data[-chance.randrange(1, chance.choice((300, len(data))))] = chance.randrange(256)
        (tmp_path / name).write_bytes(data)
    assert [wheel["path"] for wheel in cli.json("check", *names, status=1)["wheels"]] == names


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_links_and_repeated_names_are_harmless(cli, tmp_path, core):
    victim = fake.file(tmp_path / "outside/victim.py", "untouched")
    link = zipfile.ZipInfo("pkg/link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    entries = [
        (link, str(victim.parent)),
        ("pkg/link/victim.py", "overwritten"),
        ("pkg/_core.so", core[:100]),
        ("pkg/_core.so", core),
        ("pkg/_CORE.so", core),
    ]
    (checked,) = cli.json("check", pack(tmp_path / "pkg.whl", *entries))["wheels"]
    assert (checked["exclude"], victim.read_text()) == (["libcudart.so.12"], "untouched")


def test_a_full_disk_is_not_blamed_on_the_wheel(cli, tmp_path, scratch):
    wheel = pack(tmp_path / "pkg.whl", ("pkg/big.py", bytes(1 << 20)))
    limited = ("sh", "-c", 'ulimit -f 100; exec "$@"', "sh")
    done = cli("check", wheel, wrapper=limited, status=1)
    assert f"can't unpack {wheel} into {scratch}" in done.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_temporary_file(cli, tmp_path, scratch, number):
    wheel = pack(tmp_path / "pkg.whl", ("pkg/a.py", ""), ("pkg/data.bin", bytes(20 << 20)))
    with subprocess.Popen(
        cli.words("check", *[wheel] * 1000),
        env=cli.env,
        stdout=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # As nohup's child hasn't.
    ) as running:
        while running.poll() is None and not any(scratch.glob("*/0/names")):
            time.sleep(0.01)
        (private,) = scratch.iterdir()
        assert stat.S_IMODE(private.stat().st_mode) == 0o700
        running.send_signal(number)
    assert running.returncode == 128 + number


def test_strict_fails_a_remark_unless_it_is_ignored(cli, core, tmp_path):
    wheel = tmp_path / "pkg-1.0-py3-none-any.whl"
    pack(wheel, ("pkg/_core.so", core), requires=["cupy-cuda12x"])
    assert "may come with" in cli("check", wheel).stdout
    assert not cli.json("check", "--strict", wheel, status=1)["ok"]
    cli("check", "--strict", "--ignore", "undeclared:cudart", wheel)
