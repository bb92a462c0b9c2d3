package pydist

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOwnerIsFoundWithOneRecordAmongHundreds(t *testing.T) {
	owners := map[string]string{
		"porous/__init__.py":                "porous_cuda",
		"porous_cuda.libs/libz-1a2b.so.1":   "porous_cuda",
		"cv2/__init__.py":                   "opencv_python",
		"sklearn/base.py":                   "scikit_learn",
		"PIL/Image.py":                      "Pillow",
		"yaml/__init__.py":                  "PyYAML",
		"six.py":                            "six",
		"_cffi_backend.abi3.so":             "cffi",
		"cuda/bindings/driver.so":           "cuda_bindings",
		"cuda/core/__init__.py":             "cuda_core",
		"nvidia/cu13/lib/libcublas.so.13":   "nvidia_cublas",
		"nvidia/cu13/lib/libcufft.so.12":    "nvidia_cufft",
		"nvidia/cudnn/lib/libcudnn.so.9":    "nvidia_cudnn_cu13",
		"torch/__init__.py":                 "torch",
		"torchvision/__init__.py":           "torchvision",
		"jax_plugins/xla_cuda12/plugin.so":  "jax_cuda12_pjrt",
		"zope/interface/_zope_interface.so": "zope.interface",
	}
	m := newMachine(false)
	m.crowd()
	files := map[string][]string{}
	for file, name := range owners {
		files[name] = append(files[name], file)
	}
	for name := range files {
		m.install(site, name+"-1.0", files[name]...)
	}
	for file, name := range owners {
		assert.Equal(t, NormalizeName(name), nameOf(m.environment(site).OwnerOf(site+"/"+file)), file)
		assert.Equal(t, 4, m.Calls, "%s: the listing, the file's size, and a stat and an open of one RECORD", file)
	}
}

func TestOwnerWithAnUnrelatedName(t *testing.T) {
	m := newMachine(false)
	m.crowd()
	m.install(site, "pymupdf-1.0", "fitz/__init__.py")
	m.touch(site, "stray.py")
	e := m.environment(site)
	assert.Equal(t, "pymupdf", nameOf(e.OwnerOf(site+"/fitz/__init__.py")))
	assert.Nil(t, e.OwnerOf(site+"/stray.py"))
}

func TestCollisionIsSettledBySize(t *testing.T) {
	for _, order := range [][]string{{"runtime", "runtime_gpu", "unrelated"}, {"unrelated", "runtime_gpu", "runtime"}, {"runtime", "unrelated", "runtime_gpu"}} {
		m := newMachine(false)
		for _, name := range order {
			m.install(site, name+"-1.0", "runtime/core.so")
		}
		e := m.environment(site)
		assert.Equal(t, NormalizeName(order[2]), nameOf(e.OwnerOf(site+"/runtime/core.so")))
		assert.Equal(t, NormalizeName(order[2]), nameOf(e.WriterOf(site+"/runtime/core.so", e.All())))

		m.write(site+"/runtime/core.so", "patched")
		assert.Equal(t, "runtime", nameOf(m.environment(site).OwnerOf(site+"/runtime/core.so")))
		e = m.environment(site)
		assert.Nil(t, e.WriterOf(site+"/runtime/core.so", e.All()))
	}
}

func TestOwnerHoweverTheFileIsReached(t *testing.T) {
	m := newMachine(false)
	m.install(site, "porous-1.0", "porous/core.so", "porous.libs/libz.so", "../../libdata.so.1", "../../../bin/porous=#!python")
	m.install("/other/lib/python3.9/site-packages", "elsewhere-1.0", "elsewhere/core.so")
	m.install("/target", "moved-1.0", "moved/core.so", "../../bin/tool")
	m.write("/target/bin/tool", "moved-1.0")
	m.Link("/venv/lib64", "lib")
	m.Link("/home/link.so", site+"/porous/core.so")
	e := m.environment("/venv", site, "/target")
	for _, path := range []string{
		"/venv/lib64/python3.12/site-packages/porous/core.so", site + "/porous/../porous.libs/libz.so", site + "//porous/./core.so",
		"/home/link.so", "/venv/lib/libdata.so.1", "/venv/bin/porous",
	} {
		assert.Same(t, e.Named("porous"), e.OwnerOf(path), path)
	}
	assert.Equal(t, "elsewhere", nameOf(e.OwnerOf("/other/lib/python3.9/site-packages/elsewhere/core.so")))
	assert.Equal(t, "moved", nameOf(e.OwnerOf("/target/bin/tool")))
	assert.ElementsMatch(t, []string{"/target/bin/tool", "/target/moved/core.so"}, e.Named("moved").Files())
	for _, path := range []string{"", "/", "porous/core.so", site, site + "/porous", site + "/core.so"} {
		assert.Nil(t, e.OwnerOf(path), path)
	}
}

func TestOwnerOnWindows(t *testing.T) {
	const site = `C:\venv\Lib\site-packages`
	m := newMachine(true)
	m.install(site, "porous-1.0", "porous/Core.pyd", `porous\old.dll`, "../../Library/bin/data.dll")
	for _, path := range []string{`c:\VENV\lib\Site-Packages\POROUS\core.PYD`, site + `/porous/old.dll`, `C:\venv\Library\bin\data.dll`} {
		e := m.environment(site)
		assert.Same(t, e.Named("porous"), e.OwnerOf(path), path)
	}
}

func TestScriptHasNoOwnerAndReadsNoRecord(t *testing.T) {
	m := newMachine(false)
	m.crowd()
	m.touch("/home/me", "train.py", "model.pth")
	m.touch("/venv", "bin/train.py", "lib/python3.12/runpy.py")
	m.write("/venv/bin/train", "#!python")
	for _, path := range []string{"/home/me/train.py", "/venv/bin/train.py", "/venv/bin/train", "/venv/lib/python3.12/runpy.py"} {
		assert.Nil(t, m.environment("/home/me", "/venv/lib/python3.12", site).OwnerOf(path))
		assert.LessOrEqual(t, m.Calls, 8, path)
		assert.LessOrEqual(t, m.bytesRead, len("#!"), path)
	}
}

func TestOwnerWithoutRecord(t *testing.T) {
	m := newMachine(false)
	m.touch(site, "yaml/__init__.py", "yaml/_yaml.so", "plain.py", "plain-1.0.dist-info/METADATA", "stray.py")
	m.write(site+"/PyYAML-6.0.dist-info/top_level.txt", "_yaml\nyaml\n")
	e := m.environment(site)
	assert.Equal(t, "pyyaml", nameOf(e.OwnerOf(site+"/yaml/_yaml.so")))
	assert.Equal(t, "plain", nameOf(e.OwnerOf(site+"/plain.py")))
	assert.Nil(t, e.OwnerOf(site+"/stray.py"))
	assert.Equal(t, []string{site + "/yaml/__init__.py", site + "/yaml/_yaml.so"}, e.Named("pyyaml").Files())
	assert.Equal(t, []string{"yaml"}, e.Named("pyyaml").Modules())
}

func TestLittleOfAHugeRecordIsRead(t *testing.T) {
	var files []string
	for i := range 12_000 {
		files = append(files, fmt.Sprintf("torch/part%d/__init__.py", i))
	}
	m := newMachine(false)
	m.install(site, "torch-2.5.1", files...)
	for i := 0; i < len(files); i += 37 {
		file := files[i]
		require.Equal(t, "torch", nameOf(m.environment(site).OwnerOf(site+"/"+file)), file)
		require.Less(t, m.bytesRead, 10_000, file)
	}
}

func TestOnlyTheStartOfARecordIsReadForAFileOutsideTheSite(t *testing.T) {
	m := newMachine(false)
	m.write(site+"/torch-2.5.1.dist-info/RECORD", strings.Repeat("torch/a.py,,1\n", 10_000))
	m.install(site, "unrelated-1.0", "../../libccl.so.1")
	m.touch("/venv/lib", "libcublas.so.12")
	e := m.environment(site)
	assert.Equal(t, "unrelated", nameOf(e.OwnerOf("/venv/lib/libccl.so.1")))
	assert.Nil(t, e.OwnerOf("/venv/lib/libcublas.so.12"))
	assert.Less(t, m.bytesRead, 2000)
}

func TestTheRecordWrittenWithAFileIsReadFirst(t *testing.T) {
	m := newMachine(false)
	m.crowd()
	m.install(site, "pycryptodome-1.0", "Ciphers/aes.py")
	m.modified = map[string]int64{site + "/Ciphers/aes.py": 1000, site + "/pycryptodome-1.0.dist-info/RECORD": 1001}
	assert.Equal(t, "pycryptodome", nameOf(m.environment(site).OwnerOf(site+"/Ciphers/aes.py")))
	assert.Less(t, m.bytesRead, 100)
}
