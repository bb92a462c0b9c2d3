package pydist

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (m *machine) installEditable(dir, url string, files ...string) {
	m.install(dir, "porous_cuda-1.0", files...)
	m.write(dir+"/porous_cuda-1.0.dist-info/direct_url.json", `{"dir_info": {"editable": true}, "url": "`+url+`"}`)
}

func TestEditableInstalls(t *testing.T) {
	const start = "_porous_cuda.pth=import _hook; _hook.install()"
	for name, c := range map[string]struct{ installed, owned, modules []string }{
		"a src folder": {
			[]string{"_porous_cuda.pth=# comment\n/my project/src\n"},
			[]string{"src/space/porous/__init__.py", "src/space/porous/core.so"}, []string{"space.porous"},
		},
		"the project's own folder": {
			[]string{"porous.pth=/my project"},
			[]string{"porous/__init__.py", "porous/core.so", "porous_cuda.py"}, []string{"porous", "porous_cuda"},
		},
		"the project's own folder, with top-level names": {
			[]string{"porous.pth=../../../../my project", "porous_cuda-1.0.dist-info/top_level.txt=porous"},
			[]string{"porous/__init__.py", "porous/core.so"}, []string{"porous"},
		},
		"setuptools' hook": {
			[]string{start, "_hook.py=# It's here.\nMAPPING = {'porous': '/my project/porous', 'porous_cuda': '/my project/porous_cuda'}\nx.split('/')"},
			[]string{"porous/__init__.py", "porous/core.so", "porous_cuda.py"}, []string{"porous", "porous_cuda"},
		},
		"scikit-build-core's hook": {
			[]string{start, "_hook.py=install({'porous': '/my project/porous/__init__.py'}, '/my project', '/my project/build')"},
			[]string{"porous/__init__.py", "porous/core.so", "build/core.so"}, []string{"porous"},
		},
		"a hook beside the project's own folder": {
			[]string{start + "\n/my project", "_hook.py=install('/my project/build')"},
			[]string{"porous/__init__.py", "porous/core.so", "porous_cuda.py", "build/core.so"}, []string{"porous", "porous_cuda"},
		},
		"a hook that Python 3.15 starts": {
			[]string{"_porous_cuda.start=\ufeff_hook:install\n", "_hook.py=install({'porous': '/my project/porous/__init__.py'})"},
			[]string{"porous/__init__.py", "porous/core.so"}, []string{"porous"},
		},
		"meson-python's hook": {
			[]string{start, "_hook.py=Finder(\n'/my project/meson',\n['/usr/bin/ninja'])"},
			[]string{"meson/core.so", "porous/__init__.py"}, []string{"porous"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			all := []string{
				"train.py", "scripts/run.py", "tests/__init__.py", "porous/__init__.py", "porous/core.so", "porous_cuda.py",
				"src/space/porous/__init__.py", "src/space/porous/core.so", "build/core.so", "meson/core.so", "lib/libcudart.so",
			}
			m := newMachine(false)
			m.crowd()
			m.touch("/my project", all...)
			m.touch("/", "usr/bin/ninja", "my project/porous/__pycache__/x.pyc")
			m.Link("/my project/porous/loop", "..")
			m.write("/my project/meson/meson-info/intro-install_plan.json",
				`{"targets": {"/my project/meson/core.so": {"install_rpath": "/my project/lib"}}, "python": {"/my project/porous/__init__.py": {}}}`)
			m.installEditable(site, "file:///my%20project", c.installed...)
			for _, file := range all {
				owner := m.environment("/my project", site).OwnerOf("/my project/" + file)
				assert.Equal(t, slices.Contains(c.owned, file), owner != nil, file)
				assert.Less(t, m.Calls, 40, file)
			}
			d := m.environment(site).Named("porous-cuda")
			assert.True(t, d.Editable())
			sources := slices.DeleteFunc(slices.Clone(d.Files()), func(path string) bool { return strings.HasPrefix(path, site) })
			assert.ElementsMatch(t, mapped(c.owned, func(file string) string { return "/my project/" + file }), sources)
			assert.Equal(t, c.modules, d.Modules())
		})
	}
}

func TestEditableOnWindows(t *testing.T) {
	const site = `C:\venv\Lib\site-packages`
	m := newMachine(true)
	m.touch(`C:\José`, "porous/__init__.py", "train.py")
	m.installEditable(site, "file:///C:/Jos%C3%A9", "a.pth=import hook\r\n", `hook.py=f('C:\\José\\porous', "C:\\Jos\u00e9")`)
	assert.Equal(t, "porous-cuda", nameOf(m.environment(site).OwnerOf(`c:\josé\porous\__init__.py`)))
	assert.Nil(t, m.environment(site).OwnerOf(`C:\José\train.py`))
}

func TestEggLink(t *testing.T) {
	m := newMachine(false)
	m.crowd()
	m.touch("/project", "porous/__init__.py", "train.py")
	m.write("/project/porous_cuda.egg-info/PKG-INFO", "Version: 1.0\n")
	m.write("/project/porous_cuda.egg-info/top_level.txt", "porous\n")
	m.write(site+"/easy-install.pth", "/project\n")
	assert.False(t, m.environment(site, "/project").Named("porous-cuda").Editable())

	m.write(site+"/porous-cuda.egg-link", "/project\n.")
	e := m.environment(site, "/project")
	d := e.OwnerOf("/project/porous/__init__.py")
	require.NotNil(t, d)
	assert.Equal(t, "porous-cuda==1.0", d.Pin())
	assert.True(t, d.Editable())
	assert.Equal(t, []string{"/project/porous/__init__.py"}, d.Files())
	assert.Nil(t, e.OwnerOf("/project/train.py"))
	assert.Less(t, m.Calls, 20)
}

func TestAPthFileThatNobodyInstalledCostsLittle(t *testing.T) {
	m := newMachine(false)
	m.crowd()
	m.touch("/home/me", "train.py")
	m.write(site+"/mine.pth", "/home/me\n")
	assert.Nil(t, m.environment(site, "/home/me").OwnerOf("/home/me/train.py"))
	assert.Less(t, m.Calls, 20)
}

func TestEditableFolder(t *testing.T) {
	h := newMachine(false).environment().host
	for text, want := range map[string]string{
		`{"url":"file:///a%2Bb%","dir_info":{"editable":true}}`:            "/a+b%",
		`{"dir_info": {"editable": false}, "url": "file:///a"}`:            "",
		`{"dir_info": {}, "url": "file:///\"editable\": true"}`:            "",
		`{"dir_info": {"editable": true}, "url": "https://example.com/a"}`: "",
		`{"dir_info": {"editable": true}, "url": "file:///a`:               "",
	} {
		assert.Equal(t, want, editableFolder(h, text), text)
	}
}

// FuzzEditable reads an editable install whose files hold any text.
func FuzzEditable(f *testing.F) {
	f.Add("file:///project", "import hook\n/project/src", `{'a': '/project/a', "/": '\'}`)
	f.Add("file:%", "import \nimport ,\n..", `"\u00`)
	f.Fuzz(func(t *testing.T, url, pth, hook string) {
		m := newMachine(false)
		m.touch("/project", "a/__init__.py", "src/b.py")
		m.installEditable(site, url, "a.pth="+pth, "hook.py="+hook)
		e := m.environment(site)
		d := e.Named("porous-cuda")
		for _, file := range d.Files() {
			require.True(t, e.host.IsAbs(file), file)
		}
		require.True(t, slices.IsSorted(d.Modules()))
	})
}
