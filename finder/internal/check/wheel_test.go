package check_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cudapathfinder/finder/internal/check"
	"cudapathfinder/finder/internal/host/hosttest"
	"cudapathfinder/finder/internal/ignore"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/session/sessiontest"
)

type (
	binary = hosttest.Binary
	files  = map[string]binary
	texts  = map[string]string
	list   = []string
)

// wheel describes version 1.0 of a package called pkg.
type wheel struct {
	// tag is its platform, by default manylinux's for x86-64. A .dll or a .pyd is written as PE.
	tag      string
	requires list
	files    files
	texts    texts
	options  model.Options
}

// core returns a wheel's only binary.
func core(b binary) files { return files{"pkg/_core.so": b} }

func links(names ...string) binary { return binary{Needed: names} }

func (w wheel) write(m *sessiontest.Machine, folder string) {
	metadata := "Metadata-Version: 2.1\nName: pkg\nVersion: 1.0\n"
	for _, requirement := range w.requires {
		metadata += "Requires-Dist: " + requirement + "\n"
	}
	if w.tag == "" {
		w.tag = "manylinux_2_28_x86_64"
	}
	m.File(folder+"/pkg-1.0.dist-info/METADATA", metadata)
	m.File(folder+"/pkg-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\r\nTag: py3-none-"+w.tag+"\r\n")
	for name, b := range w.files {
		if lower := strings.ToLower(name); strings.HasSuffix(lower, ".dll") || strings.HasSuffix(lower, ".pyd") {
			m.File(folder+"/"+name, string(b.PE()))
		} else {
			m.Library(folder+"/"+name, b)
		}
	}
	for name, text := range w.texts {
		m.File(folder+"/"+name, text)
	}
}

func (w wheel) checkOn(t *testing.T, m *sessiontest.Machine) model.WheelCheck {
	w.write(m, "/unpacked")
	m.Options = w.options
	s := m.Session(t)
	return check.Examine(s, check.InFolder(s.Inventory.Host, "/unpacked"))
}

func (w wheel) check(t *testing.T) model.WheelCheck { return w.checkOn(t, sessiontest.New()) }

// verdicts names each finding's type, after a "!" if it is a problem. It has each put into words, too.
func verdicts(t *testing.T, result model.WheelCheck) (names list) {
	for _, finding := range result.Findings {
		name := strings.TrimPrefix(fmt.Sprintf("%T", finding.Reason), "model.")
		if name == "Words" {
			name = finding.Check
		}
		if !finding.Remark {
			name = "!" + name
		}
		cause, advice := report.FindingWords(finding)
		assert.NotContains(t, cause+advice, "%!")
		assert.NotContains(t, cause, "site-packages", "paths are the archive's")
		_, refusal := ignore.Parse(list{finding.Check}, check.Ignorable)
		assert.Equal(t, finding.Check == "archive", refusal != nil, "%s can be ignored", finding.Check)
		names = append(names, name)
	}
	return names
}

type rule struct {
	name  string
	wheel wheel
	want  list
}

// testRules leaves out how a wheel reaches its libraries, which few of the rules' wheels trouble to do.
func testRules(t *testing.T, rules []rule) {
	isOfReach := func(name string) bool {
		return strings.HasSuffix(name, "NotReached") || strings.HasSuffix(name, "ImportsUndeclared")
	}
	for _, r := range rules {
		t.Run(r.name, func(t *testing.T) {
			assert.Equal(t, r.want, append(list(nil), slices.DeleteFunc(verdicts(t, r.wheel.check(t)), isOfReach)...))
		})
	}
}

func testWholeRules(t *testing.T, rules []rule) {
	for _, r := range rules {
		t.Run(r.name, func(t *testing.T) { assert.Equal(t, r.want, verdicts(t, r.wheel.check(t))) })
	}
}

func TestWhatIsRead(t *testing.T) {
	cublas, elf := links("libcublas.so.12"), string(links("libcublas.so.12").ELF())
	undeclared := list{"!NotDeclared"}
	testRules(t, []rule{
		{"platlib", wheel{files: files{"pkg-1.0.data/platlib/pkg/_core.so": cublas}}, undeclared},
		{"purelib", wheel{files: files{"pkg-1.0.data/purelib/_core.so": cublas}}, undeclared},
		{"a program", wheel{files: files{"pkg-1.0.data/scripts/serve": cublas}}, undeclared},
		{"a wheel tagged any", wheel{tag: "any", files: core(cublas)}, undeclared},
		{"Arm", wheel{tag: "manylinux2014_aarch64.manylinux_2_17_aarch64", files: core(binary{Arch: "arm64", Needed: cublas.Needed})}, undeclared},
		{"Windows", wheel{tag: "win_amd64", files: files{"pkg/_core.PYD": links("CUBLAS64_12.dll")}}, undeclared},
		{"macOS", wheel{tag: "macosx_11_0_arm64", files: core(cublas)}, nil},
		{"pure Python", wheel{tag: "any", texts: texts{"pkg/__init__.py": ""}}, nil},
		{"only another CPU's libraries", wheel{files: core(binary{Arch: "arm64", Needed: cublas.Needed})}, list{"!ForOtherPlatform"}},
		{"one for another CPU too", wheel{files: files{"pkg/_core.so": {}, "pkg/arm/_core.so": {Arch: "arm64"}}}, list{"ForOtherPlatform"}},
		{"an empty extension", wheel{files: core(binary{}), texts: texts{"pkg/_more.abi3.so": ""}}, list{"!Damaged"}},
		{"a pointer in place of the only library", wheel{texts: texts{"pkg/libcore.so": "version https://git-lfs"}}, list{"!Damaged"}},
		{"a link that a binary needs", wheel{files: core(links("libz.so")), texts: texts{"pkg/libz.so": "libz.so.1"}}, list{"LinksOutside", "!Damaged"}},
		{"a library that is cut short", wheel{texts: texts{"pkg/_core.so": elf[:100]}}, list{"!Damaged"}},
		{"a link, or a linker's script", wheel{files: core(binary{}), texts: texts{"pkg/libz.so": "libz.so.1"}}, nil},
		{"ELF that is no library", wheel{texts: texts{"pkg/kernel.cubin": elf[:100]}}, nil},
		{"two dist-infos", wheel{texts: texts{"other-1.0.dist-info/METADATA": ""}}, list{"!NotAWheel"}},
		{"a vendored dist-info", wheel{texts: texts{"pkg/_vendor/other-1.0.dist-info/METADATA": ""}}, nil},
	})
}

func TestThisMachinesCUDAHasNoSay(t *testing.T) {
	w := wheel{files: core(binary{Needed: list{"libcublas.so.12", "libhelper.so"}, RunPath: sessiontest.System})}
	m := sessiontest.New()
	m.Load(m.CUBLAS(12), m.CUDART(13), m.Plain(sessiontest.System+"/libhelper.so", "libcudart.so.13"))
	m.Setenv("LD_LIBRARY_PATH", sessiontest.System)
	assert.Equal(t, w.check(t), w.checkOn(t, m))
}

func TestNumberedEntriesMayHaveAnyNames(t *testing.T) {
	m := sessiontest.New()
	entries := [][2]string{
		{"pkg-1.0.dist-info/METADATA", "Name: pkg\n"},
		{"pkg/_core.so", string(links("libcurand.so.10").ELF())},
		{"pkg/_core.so", string(links("libcublas.so.12").ELF())},
		{"pkg/_CORE.so", string(links("libcudart.so.12").ELF())},
		{"pkg/_core.so/below \"a\",\nfile.so", string(links("libcufft.so.11").ELF())},
		{"pkg-1.0.dist-info/METADATA", "Name: pkg\n"},
	}
	names := ""
	for i, entry := range entries {
		names += entry[0] + "\x00"
		m.File(fmt.Sprint("/tmp/", i), entry[1])
	}
	m.File("/tmp/names", names)
	s := m.Session(t)
	result := check.Examine(s, check.Numbered(s.Inventory.Host, "pkg.whl", "/tmp"))
	assert.Equal(t, list{"libcublas.so.12", "libcudart.so.12", "libcufft.so.11"}, result.Exclude)
}

func TestWhatIsNoWheelIsRefused(t *testing.T) {
	m := sessiontest.New()
	m.File("/source/setup.py", "")
	m.Disk.Link("/source/circle", "/source")
	m.File("/unnamed/.dist-info/METADATA", "")
	m.Plain("/unnamed/_core.so")
	s := m.Session(t)
	for folder, want := range map[string]string{"/source": "!NotAWheel", "/unnamed": "!NotAWheel", "/absent": "!Unreadable", "source": "!RelativePath"} {
		require.Equal(t, list{want}, verdicts(t, check.Examine(s, check.InFolder(s.Inventory.Host, folder))), folder)
	}
}
