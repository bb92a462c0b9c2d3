package pydist

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNormalizeName(t *testing.T) {
	for name, want := range map[string]string{"": "", "torch": "torch", "Nvidia_cuBLAS.cu12": "nvidia-cublas-cu12", "a--b": "a-b", "a-_.b": "a-b"} {
		assert.Equal(t, want, NormalizeName(name))
	}
}

func TestRequirementIsWrittenWithoutItsMarker(t *testing.T) {
	for text, want := range map[string]string{
		" Torch ": "torch",
		`nvidia_cublas.cu12 (>= 12.4, <13) ; os_name=='nt'`: "nvidia-cublas-cu12>=12.4,<13",
		"cuda-toolkit [cuBLAS, nv_rtc,cublas] ==13.*":       "cuda-toolkit[cublas,nv-rtc]==13.*",
		"a[]":                              "a",
		`a[b]@ file:///x;y ; extra == "c"`: "a[b] @ file:///x;y",
	} {
		r, err := ParseRequirement(text)
		require.NoError(t, err)
		assert.Equal(t, want, r.String())
	}
}

func TestBadRequirements(t *testing.T) {
	for text, reason := range map[string]string{
		"":                                  "does not start with a name",
		"-e .":                              "does not start with a name",
		"a 1.0":                             "does not start with an operator",
		"a[b":                               `lack a "]"`,
		"a[b c]":                            `"b c" is not the name of an extra`,
		"a @":                               "no URL",
		"a @ file:///x extra":               `a ";" must come before "extra"`,
		"a;":                                "needs a variable or a quoted text",
		"a; colour == 'red'":                `needs a variable or a quoted text at "colour`,
		"a; os_name 'nt'":                   "needs an operator",
		"a; os_name == 'nt":                 "needs a closing quote",
		"a; (os_name == 'nt'":               `needs ")"`,
		"a; os_name == 'nt' oros_name":      `needs "and" or "or"`,
		"a;" + strings.Repeat("(", 100_000): "limit of 16384 bytes",
	} {
		_, err := ParseRequirement(text)
		assert.ErrorContains(t, err, reason)
	}
}

func TestMarkers(t *testing.T) {
	platforms := []Platform{linux(), {OS: "windows", Arch: "arm64", Python: "3.9", Implementation: "pypy"}, {}}
	for marker, want := range map[string][]bool{
		`platform_system == "Linux" and platform_machine == "x86_64"`: {true, false, true},
		`sys.platform != 'linux'`:                                     {false, true, true},
		`"ARM" in platform_machine`:                                   {false, true, true},
		`python_version < "3.10"`:                                     {false, true, true},
		`"3.10" <= python_version`:                                    {true, false, true},
		`python_version not in "3.9 3.10"`:                            {true, false, true},
		`python_full_version >= "3.9.2"`:                              {true, true, true},
		`python_full_version < "3.9.0"`:                               {false, false, true},
		`platform_python_implementation == "CPython"`:                 {true, false, true},
		`platform_release == "6"`:                                     {true, true, true},
		`os_name == "nt" or os_name == "posix" and extra == "x"`:      {false, true, true},
		`(os_name == "nt" or os_name == "posix") and extra == "x"`:    {false, false, false},
		`extra == "CU.12" and os_name == "posix"`:                     {true, false, true},
	} {
		r, err := ParseRequirement("a; " + marker)
		require.NoError(t, err)
		assert.Equal(t, want, mapped(platforms, func(p Platform) bool { return r.AppliesTo(p, "cu_12") }), marker)
	}
}

func FuzzRequirement(f *testing.F) {
	for _, seed := range []string{"a[b,c]>=1,<2", `a (==1.*); (extra=='x' or "3" not in python_version)`, "a @ b ; os_name<'x'"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := ParseRequirement(text)
		if err != nil {
			return
		}
		again, err := ParseRequirement(r.String())
		require.NoError(t, err)
		require.Equal(t, r.String(), again.String())
		require.Equal(t, r.Name, NormalizeName(r.Name))
		if r.AppliesTo(linux(), "x") {
			require.True(t, r.AppliesTo(Platform{}, "x"), "knowing less must not rule a requirement out")
		}
	})
}
