package advice_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"cudapathfinder/finder/internal/advice"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/session"
)

// at moves the environment, and writes some files, each given as "path:text".
func at(prefix string, files ...string) func(*machine) {
	return func(m *machine) {
		m.Process.Python.Prefix = prefix
		for _, file := range files {
			name, text, _ := strings.Cut(file, ":")
			m.File(name, text)
		}
	}
}

func TestTheCommandIsForTheToolThatManagesTheEnvironment(t *testing.T) {
	uvProject := at("/p/.venv", "/p/.venv/pyvenv.cfg:uv = 0.9\n", "/p/uv.lock")
	poetry, conda := at("/p/.venv", "/p/poetry.lock"), at("/env", "/env/conda-meta/history")
	pixi := at("/env", "/env/conda-meta/pixi")
	damaged := func(m *machine) { jitLink(m, "12.4.127"); m.File(jitLinkFile, "\x7fELF") }
	collided := func(m *machine) { nccl(m, "nvidia-nccl-cu13", "2.32.3"); nccl(m, "nvidia-nccl-cu12", "2.32.7") }
	cufft := find(12, "cufft")
	check(t, []rule{
		{about: "uv", setUp: at("/env", "/env/pyvenv.cfg:home = /usr\nuv = 0.9\n"), ask: cufft, command: "uv pip install nvidia-cufft-cu12"},
		{about: "a uv project", setUp: uvProject, ask: cufft, command: "uv add nvidia-cufft-cu12"},
		{about: "another venv in its folder", setUp: at("/p/other", "/p/uv.lock"), ask: cufft, command: "pip install nvidia-cufft-cu12"},
		{
			about: "a uv project's collision", setUp: and(uvProject, collided), ask: find(13, "nccl"),
			says:    []string{"remove it there too"},
			command: "uv pip uninstall nvidia-nccl-cu12 && uv pip install --force-reinstall --no-deps --no-cache nvidia-nccl-cu13==2.32.3",
		},
		{
			about: "a project's own package",
			setUp: and(uvProject, func(m *machine) {
				installApp(m, "libcublas.so.12", `nvidia-cublas-cu12>=12.4; extra == "cu12"`)
				m.File("app-1.0.dist-info/direct_url.json", "{}")
			}),
			ask: loadApp(), command: `uv add "nvidia-cublas-cu12>=12.4"`,
		},
		{about: "PDM", setUp: at("/p/.venv", "/p/pdm.lock"), ask: cufft, command: "pdm add nvidia-cufft-cu12"},
		{
			about: "PDM's collision", ask: find(13, "nccl"),
			setUp: and(collided, at("/p/.venv", "/p/pdm.lock")), says: []string{"remove it there too"},
			command: "pip --python /p/.venv/bin/python uninstall -y nvidia-nccl-cu12 && " +
				"pip --python /p/.venv/bin/python install --force-reinstall --no-deps nvidia-nccl-cu13==2.32.3",
		},
		{
			about: "a uv tool", setUp: at("/tools/app", "/tools/app/uv-receipt.toml", "/tools/app/pyvenv.cfg:uv = 0.9"), ask: cufft,
			command: "uv pip install --python /tools/app/bin/python nvidia-cufft-cu12", says: []string{"reinstall of app may undo", "uv tool install --with"},
		},
		{about: "pipx", setUp: at("/venvs/app", "/venvs/app/pipx_metadata.json"), ask: cufft, command: "pipx inject --force app nvidia-cufft-cu12"},
		{
			about: "an activated venv with no pip", ask: cufft, command: "python -m ensurepip && python -m pip install nvidia-cufft-cu12",
			setUp: and(at("/env", "/env/pyvenv.cfg", "/env/bin/python"), func(m *machine) { m.Setenv("PATH", "/env/bin:/usr/bin") }),
		},
		{
			about: "the system's Python", ask: cufft, says: []string{"Make a virtual environment"},
			setUp: and(at("/usr", "/usr/lib/python3.12/EXTERNALLY-MANAGED"), func(m *machine) { m.Process.Python.Path = []string{"/usr/lib/python3.12"} }),
		},
		{about: "poetry", setUp: poetry, ask: cufft, command: "poetry add nvidia-cufft-cu12"},
		{about: "poetry's cache", setUp: at("/home/u/.cache/pypoetry/virtualenvs/app-py3.12"), ask: cufft, command: "poetry add nvidia-cufft-cu12"},
		{
			about: "poetry's damaged wheel", setUp: and(poetry, damaged), ask: find(12, "nvJitLink"),
			command: "poetry run pip install --force-reinstall --no-deps nvidia-nvjitlink-cu12==12.4.127",
		},
		{about: "conda", setUp: conda, ask: find(12, "cufft", "cudart"), command: "conda install -c conda-forge libcufft cuda-cudart cuda-version=12"},
		{
			about: "micromamba", setUp: at("/env", "/env/conda-meta/history:==> now <==\n# cmd: /opt/bin/micromamba create -n x\n"),
			ask: cufft, command: "micromamba install -c conda-forge libcufft cuda-version=12",
		},
		{
			about: "conda's major", setUp: and(conda, at("/env", "/env/conda-meta/cuda-version-13.1-h0_3.json")),
			ask: find(0, "cufft"), command: "conda install -c conda-forge libcufft cuda-version=13",
		},
		{
			about: "conda has another major", setUp: and(conda, at("/env", "/env/conda-meta/cuda-version-13.1-h0_3.json")),
			ask: cufft, command: "pip install nvidia-cufft-cu12",
		},
		{about: "wheels in conda", setUp: and(conda, func(m *machine) { m.CUDART(12) }), ask: cufft, command: "pip install nvidia-cufft-cu12"},
		{
			about: "pip's package in conda", setUp: and(conda, func(m *machine) { installApp(m, "libcudart.so.12") }),
			ask: loadApp(), command: "pip install nvidia-cuda-runtime-cu12",
		},
		{
			about: "conda's package",
			setUp: and(conda, func(m *machine) { installApp(m, "libcudart.so.12"); m.File("app-1.0.dist-info/INSTALLER", "conda") }),
			ask:   loadApp(), command: "conda install -c conda-forge cuda-cudart cuda-version=12",
		},
		{
			about: "a damaged file that conda has no record of", setUp: at("/conda", "/conda/conda-meta/history", "/conda/lib/libcudart.so.12:\x7fELF"),
			ask: find(12, "cudart"), command: "conda install -c conda-forge cuda-cudart cuda-version=12",
		},
		{
			about: "the package that holds it",
			setUp: func(m *machine) {
				const file = "targets/x86_64-linux/lib/libcudart.so.12.9.79"
				at("/conda", "/conda/"+file+":\x7fELF", "/conda/conda-meta/cuda-cudart_linux-64-12.9.79-h3_0.json:[\""+file+"\"]")(m)
				m.Disk.Link("/conda/lib/libcudart.so.12", "../"+file)
			},
			ask: find(12, "cudart"), command: "conda remove --force cuda-cudart_linux-64 && " +
				"CONDA_PKGS_DIRS=/conda/.pkgs conda install -c conda-forge cuda-cudart_linux-64 cuda-version=12",
		},
		{about: "pixi", setUp: pixi, ask: cufft, command: "pixi add libcufft cuda-version=12"},
		{about: "wheels in pixi", setUp: and(pixi, func(m *machine) { m.CUDART(12) }), ask: cufft, command: "pixi add --pypi nvidia-cufft-cu12"},
		{about: "pixi's damaged wheel", setUp: and(pixi, damaged), ask: find(12, "nvJitLink"), command: "pixi clean cache --pypi && pixi reinstall nvidia-nvjitlink-cu12"},
	})
}

func TestPixiInstallsTheEnvironmentThatIsInUse(t *testing.T) {
	check(t, []rule{{
		about: "not the default one", ask: find(12, "cufft"), says: []string{"--feature"},
		setUp:   at("/env", `/env/conda-meta/pixi:{"manifest_path": "/p/pixi.toml", "environment_name": "gpu"}`),
		command: "pixi add libcufft cuda-version=12 && pixi install --environment gpu",
	}})
}

func activating(names ...string) question {
	return func(_ *testing.T, s *session.Session) model.Cure {
		return s.Adviser.Cure(advice.Trouble{Activate: names})
	}
}

func TestACommandReachesTheExaminedEnvironment(t *testing.T) {
	elsewhere := func(m *machine) {
		m.Process.Python.Executable, m.Process.Python.Launcher = "/my env/python", "/usr/bin/python3"
	}
	has := func(name string) func(*machine) { return func(m *machine) { m.Wheel(name, "1") } }
	uvProject, cufft, app := at("/p/.venv", "/p/uv.lock"), find(12, "cufft"), activating("app")
	check(t, []rule{
		{about: "its own pip", setUp: and(elsewhere, has("pip")), ask: cufft, command: `"/my env/python" -m pip install nvidia-cufft-cu12`},
		{about: "no pip", setUp: elsewhere, ask: cufft, command: `pip --python "/my env/python" install nvidia-cufft-cu12`},
		{about: "uv", setUp: and(elsewhere, at("/env", "/env/pyvenv.cfg:uv = 1")), ask: cufft, command: `uv pip install --python "/my env/python" nvidia-cufft-cu12`},
		{about: "a project", setUp: and(elsewhere, uvProject), ask: cufft, command: "uv add --project /p nvidia-cufft-cu12"},
		{about: "conda", setUp: and(elsewhere, at("/env", "/env/conda-meta/history")), ask: cufft, command: "conda install -c conda-forge --prefix /env libcufft cuda-version=12"},
		{about: "poetry's cache", setUp: and(elsewhere, at("/pypoetry/virtualenvs/app")), ask: cufft, command: `pip --python "/my env/python" install nvidia-cufft-cu12`},
		{about: "activate in a uv project", setUp: uvProject, ask: app, command: "uv run --no-sync cudapathfinder activate app"},
		{about: "activate in Poetry's", setUp: at("/p/.venv", "/p/poetry.lock"), ask: app, command: "poetry run cudapathfinder activate app"},
		{about: "activate elsewhere", setUp: and(elsewhere, has("cudapathfinder")), ask: app, command: `"/my env/python" -m cudapathfinder activate app`},
		{about: "where we are not installed", setUp: elsewhere, ask: app, says: []string{"lacks cudapathfinder", "--for app"}},
	})
}

func TestTextFromTheDiskStaysWholeAndStaysText(t *testing.T) {
	requiring := func(versions string) func(*machine) {
		return func(m *machine) { requirer(m, "a", "nvidia-nccl-cu12"+versions) }
	}
	check(t, []rule{
		{about: "an arbitrary version", setUp: requiring("===2`id`$X\"&'!x"), ask: find(12, "nccl"), command: "pip install 'nvidia-nccl-cu12===2`id`$X\"&'\\''!x'"},
		{about: "an epoch", setUp: requiring("<1!2"), ask: find(12, "nccl"), command: "pip install 'nvidia-nccl-cu12<1!2'"},
		{about: "letters and spaces", ask: activating("größe", "/my app"), command: `cudapathfinder activate größe "/my app"`},
		{about: "a line break", ask: activating("a\nb"), says: []string{`would not take "a\nb" as text`}},
	})
}

func TestOnWindowsEachStepIsPrintedOnItsOwnLine(t *testing.T) {
	problem := &model.Problem{Reason: missing(model.Library, "cufft", 12), Cure: model.Cure{Commands: []string{"first && second"}, ForWindows: true}}
	assert.Contains(t, report.Problem(problem), "run:\n    first\n    second")
}
