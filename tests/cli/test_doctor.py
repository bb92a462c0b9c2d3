"""Each fault that doctor knows, on small installs."""

import pytest

from tests.support import command, fake
from tests.support.command import Command, wheel

OLD, NEW = "__nvJitLinkCreate_12_4", "__nvJitLinkCreate_12_9"


@pytest.fixture
def site(tmp_path):
    (tmp_path / "site").mkdir()
    return tmp_path / "site"


@pytest.fixture
def cli(tmp_path, site):
    return Command(tmp_path, [site])


def findings(cli, status=1, **variables):
    report = cli.json("doctor", status=status, **variables)
    assert report["ok"] == (status == 0)
    return [each for each in report["findings"] if each["check"] != "no-driver"]


def only(cli, check, status=1, **variables):
    (finding,) = findings(cli, status, **variables)
    assert (finding["check"], finding["severity"]) == (check, "problem" if status else "remark")
    return finding


def cublas_wheel(site):
    return wheel(site, "nvidia-cublas-cu12", "12.9.1.4", *fake.cublas(site / "nvidia/cublas/lib"))


def cusparse_wheels(site, symbol):
    needs = {"libnvJitLink.so.12": [NEW]}
    cusparse = fake.library(site / "nvidia/cusparse/lib/libcusparse.so.12", (), needs)
    wheel(site, "nvidia-cusparse-cu12", "12.5.10.65", cusparse)
    if symbol:
        nvjitlink = fake.library(site / "nvidia/nvjitlink/lib/libnvJitLink.so.12", [symbol])
        wheel(site, "nvidia-nvjitlink-cu12", "12.4.127", nvjitlink)


def compiler_wheels(site, nvcc, nvvm, runtime):
    top = site / "nvidia/cu13"
    tools = [fake.file(top / "bin" / name, mode=0o755) for name in ("nvcc", "ptxas")]
    wheel(site, "nvidia-cuda-nvcc", f"{nvcc}.1", *tools)
    wheel(site, "nvidia-nvvm", f"{nvvm}.1", fake.library(top / "lib/libnvvm.so.4"))
    files = (
        fake.library(top / "lib/libcudart.so.13"),
        *command.runtime_header(top / "include", runtime),
    )
    wheel(site, "nvidia-cuda-runtime", f"{runtime}.1", *files)


def test_nothing_is_wrong_with_nothing_or_with_two_majors(cli, site):
    assert findings(cli, 0) == []
    command.two_majors(site)
    assert findings(cli, 0) == []
    text = cli("doctor").stdout
    assert "Remark: No NVIDIA driver" in text and text.startswith("No problems found.\n")


def test_nothing_is_wrong_under_run(cli, site):
    command.two_majors(site)
    for major in (12, 13):
        done = cli("run", "--build", "--cuda", major, "--", *cli.words("doctor"))
        assert done.stdout.count("Remark") == 1, done.stdout


def test_a_whole_toolkit_is_healthy(cli, tmp_path):
    root = command.toolkit(tmp_path / "toolkit")
    assert findings(cli, 0, CUDA_HOME=root, LD_LIBRARY_PATH=root / "lib64", PATH=root / "bin") == []


def test_only_related_variables_are_shown(cli, tmp_path):
    root = command.toolkit(tmp_path / "toolkit")
    secrets = {"TOKEN": "hunter2", "CUDA_LICENCE_KEY": "hunter2", "CUDAPATHFINDER_X": "hunter2"}
    for style in ([], ["--json"]):
        text = cli("doctor", *style, CUDA_HOME=root, **secrets).stdout
        assert "CUDA_HOME" in text and "hunter2" not in text


def test_the_driver_and_the_newest_cuda_that_it_runs(cli, site, tmp_path):
    folder = command.driver(tmp_path / "driver", "570.133.20")
    cublas_wheel(site)
    report = cli.json("doctor", LD_LIBRARY_PATH=folder)
    assert report["findings"] == []
    assert report["driver"] == {
        "path": f"{folder}/libcuda.so.1",
        "version": "570.133.20",
        "newest_cuda": 12,
    }
    fake.cublas(site / "nvidia/cu13/lib", 13)
    assert "needs driver 580" in only(cli, "old-driver", LD_LIBRARY_PATH=folder)["message"]


@pytest.mark.parametrize(("version", "status"), [("575.57.08", 1), ("590.44.01", 0)])
def test_a_compat_folder_ahead_of_the_driver(cli, tmp_path, version, status):
    compat = command.driver(tmp_path / "toolkit/compat", version)
    host = command.driver(tmp_path / "host", "580.65.06")
    finding = only(cli, "compat", status, LD_LIBRARY_PATH=f"{compat}:{host}")
    assert f"Take {compat} out of LD_LIBRARY_PATH" in finding["advice"]


def test_stubs_on_the_path(cli, tmp_path):
    stubs = fake.library(tmp_path / "toolkit/lib64/stubs/libcuda.so.1").parent
    host = command.driver(tmp_path / "host", "580.65.06")
    assert str(stubs) in only(cli, "stub", LD_LIBRARY_PATH=f"{stubs}:{host}")["advice"]


def test_a_copy_that_would_win_without_us(cli, site, tmp_path):
    own, folder = cublas_wheel(site), command.toolkit(tmp_path / "toolkit") / "lib64"
    message = only(cli, "shadowed", LD_LIBRARY_PATH=folder)["message"]
    assert f"{folder}/libcublas.so.12 (12.4.1) in place of {own} (12.9.1.4)" in message
    assert findings(cli, 0, LD_LIBRARY_PATH=f"{own.parent}:{folder}") == []
    assert findings(cli, 0, CUDA_HOME=folder.parent) == []


def test_the_other_major_of_a_shared_name_on_the_path(cli, site):
    command.two_majors(site)
    message = only(cli, "shadowed", LD_LIBRARY_PATH=site / "nvidia/cu13/lib")["message"]
    assert f"in place of {site}/nvidia/curand/lib/libcurand.so.10" in message


def test_an_old_nvjitlink_even_where_a_search_finds_a_better(cli, site, tmp_path):
    cusparse_wheels(site, OLD)
    better = fake.library(tmp_path / "toolkit/lib64/libnvJitLink.so.12", [NEW])
    for variables in ({}, {"CUDA_HOME": better.parent.parent}):
        finding = only(cli, "mismatch", **variables)
        assert NEW in finding["message"]
        assert finding["fix"] == 'pip install "nvidia-nvjitlink-cu12>=12.9"'


def test_a_missing_dependency(cli, site):
    cusparse_wheels(site, None)
    assert only(cli, "missing-dependency")["fix"] == "pip install nvidia-nvjitlink-cu12"


def test_cublaslt_of_another_release_with_every_symbol(cli, tmp_path):
    folder = tmp_path / "toolkit/lib64"
    for path, version in zip(fake.cublas(folder), ("12.4.5.8", "12.9.1.4")):
        path.symlink_to(path.rename(folder / path.name.replace("12", version)).name)
    message = only(cli, "mismatch", CUDA_HOME=folder.parent)["message"]
    assert "(12.4.5.8)" in message and "(12.9.1.4)" in message


def cudnn(folder, *parts, needs=None):
    return [
        fake.library(folder / "libcudnn.so.9"),
        *(
            fake.library(folder / f"libcudnn_{part}.so.9", (), needs and needs.get(part))
            for part in parts
        ),
    ]


def test_parts_of_cudnn_that_disagree(cli, site):
    files = cudnn(
        site / "nvidia/cudnn/lib", "graph", "ops", needs={"ops": {"libcudnn_graph.so.9": ["newer"]}}
    )
    wheel(site, "nvidia-cudnn-cu12", "9.1.0.70", *files)
    finding = only(cli, "mismatch")
    assert "libcudnn_graph.so.9" in finding["message"]
    assert finding["fix"] == "pip install --force-reinstall --no-deps nvidia-cudnn-cu12==9.1.0.70"


def test_an_engine_that_only_another_cudnn_has(cli, site, tmp_path):
    wheel(site, "nvidia-cudnn-cu12", "9.1.0.70", *cudnn(site / "nvidia/cudnn/lib", "graph"))
    *_, engine = cudnn(tmp_path / "system", "graph", "engines_tensor_ir")
    found = findings(cli, LD_LIBRARY_PATH=engine.parent)
    assert [each["check"] for each in found] == ["shadowed"]  # One folder is one problem.
    for other in set(engine.parent.iterdir()) - {engine}:
        other.unlink()
    (finding,) = findings(cli, LD_LIBRARY_PATH=engine.parent)
    assert finding["check"] == "foreign-part" and str(engine) in finding["message"]


@pytest.mark.parametrize("headers", ["11.8", "12.0"])
def test_nvrtc_with_a_toolkit_s_headers(cli, site, tmp_path, headers):
    nvrtc = fake.library(site / "nvidia/cuda_nvrtc/lib/libnvrtc.so.12")
    wheel(site, "nvidia-cuda-nvrtc-cu12", "12.9.86", nvrtc)
    assert findings(cli, 0) == []
    finding = only(cli, "toolchain", CUDA_HOME=command.toolkit(tmp_path / "toolkit", headers))
    assert "NVRTC 12.9" in finding["message"] and f"headers {headers}" in finding["message"]
    assert finding["fix"] == 'pip install "nvidia-cuda-runtime-cu12==12.9.*"'


def test_nvcc_that_is_newer_than_its_headers(cli, site, tmp_path):
    compiler_wheels(site, nvcc="13.3", nvvm="13.3", runtime="13.0")
    gap, on_path = findings(cli, PATH=command.toolkit(tmp_path / "toolkit", "12.8") / "bin")
    assert "nvcc 13.3" in gap["message"] and "headers 13.0" in gap["message"]
    assert gap["fix"] == 'pip install "nvidia-cuda-nvcc==13.0.*" "nvidia-nvvm==13.0.*"'
    assert on_path["severity"] == "remark" and "nvcc 12.8" in on_path["message"]


def test_nvvm_that_is_newer_than_ptxas(cli, site):
    compiler_wheels(site, nvcc="13.0", nvvm="13.5", runtime="13.0")
    finding = only(cli, "toolchain")
    assert "NVVM 13.5" in finding["message"] and '"nvidia-nvvm==13.0.*"' in finding["fix"]


def test_wheels_that_collide(cli, site):
    cublas_wheel(site)
    path = site / "nvidia/nccl/lib/libnccl.so.2"
    wheel(site, "nvidia-nccl-cu12", "2.27.3", fake.library(path))
    wheel(site, "nvidia-nccl-cu13", "2.28.9", fake.library(path, source="char more[9999] = {1};"))
    finding = only(cli, "collision")
    assert str(path) in finding["message"]
    assert finding["fix"] == (
        "pip uninstall -y nvidia-nccl-cu13 && "
        "pip install --force-reinstall --no-deps nvidia-nccl-cu12==2.27.3"
    )


@pytest.mark.parametrize(
    "damage", [lambda path: path.unlink(), lambda path: path.write_bytes(b"cut")]
)
def test_a_damaged_wheel_is_one_finding(cli, site, damage):
    damaged = cublas_wheel(site).with_name("libcublasLt.so.12")
    damage(damaged)
    finding = only(cli, "damaged-wheel")
    assert str(damaged) in finding["message"]
    assert finding["fix"] == "pip install --force-reinstall --no-deps nvidia-cublas-cu12==12.9.1.4"


def test_a_damaged_file_of_a_toolkit(cli, tmp_path):
    root = command.toolkit(tmp_path / "toolkit")
    fake.file(root / "lib64/libcudart.so.12")
    assert only(cli, "damaged-file", CUDA_HOME=root)["fix"] is None


@pytest.mark.parametrize(
    ("name", "real"),
    [("nvidia-cublas-cu13", '"nvidia-cublas==13.*"'), ("nvidia-cudnn", "nvidia-cudnn-cu13")],
)
def test_a_placeholder_wheel(cli, site, name, real):
    wheel(site, name, "0.0.1", fake.file(site / name.replace("-", "_") / "__init__.py"))
    assert only(cli, "placeholder")["fix"] == f"pip uninstall -y {name} && pip install {real}"


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("CUDA_HOME", "{tmp}/gone", "no such folder"),
        ("CUDA_PATH", "{tmp}/empty", "holds nothing of CUDA"),
        ("CUDNN_PATH", "cudnn", "not an absolute path"),
        ("CUDAPATHFINDER_LIB_CUBLAS", "{tmp}/gone", "does not exist"),
        ("CUDAPATHFINDER_CUDA", "11", "not installed"),
    ],
)
def test_a_stale_variable(cli, site, tmp_path, name, value, cause):
    cublas_wheel(site)
    (tmp_path / "empty").mkdir()
    finding = only(cli, "stale-variable", **{name: value.format(tmp=tmp_path)})
    assert (
        name in finding["message"] and cause in finding["message"] and "unset" in finding["advice"]
    )


def test_a_package_out_of_the_loader_s_reach_and_one_by_name(cli, site, tmp_path):
    cublas_wheel(site)
    command.package(site, "engine", {"libcublas.so.12": []}, project="engine")
    command.package(site, "helped", {"libcublas.so.12": []}, requires=["cudapathfinder"])
    fake.file(site / "helped/__init__.py", "import cudapathfinder as c; c.preload('cublas')")
    finding = only(cli, "unmet-need")
    assert (finding["packages"], finding["fix"]) == (["engine"], "cudapathfinder activate engine")
    assert cli.json("needs", "engine", status=1)["fix"] == finding["fix"]
    assert [each["name"] for each in cli.json("doctor", "helped")["packages"]] == ["helped"]
    assert "libcublasLt" not in cli("doctor", "helped").stdout
    assert " nvidia/cublas/lib/libcublasLt.so.12\n" in cli("doctor", "helped", "--all").stdout
    assert "neither a package" in cli("doctor", "absent", status=1).stderr
    assert not (tmp_path / "imported").exists()


@pytest.mark.parametrize(
    ("machines", "severity"), [("535.104.05", "remark"), ("550.54.15", "problem")]
)
def test_a_compat_driver_is_told_by_its_note(cli, tmp_path, machines, severity):
    note = r'''"{\"format\":1,\"driver\":[535,570,595]}"'''
    source = f'__attribute__((section(".note.cuda.fwd_compatibility"))) const char note[] = {note};'
    compat = fake.library(
        tmp_path / "module/lib/libcuda.so.595.45.04", soname="libcuda.so.1", source=source
    )
    compat.with_name("libcuda.so.1").symlink_to(compat.name)
    path = f"{compat.parent}:{command.driver(tmp_path / 'own', machines)}"
    found = cli.json("doctor", "--no-import", status=None, LD_LIBRARY_PATH=path)["findings"]
    assert [(each["check"], each["severity"]) for each in found] == [("compat", severity)]
