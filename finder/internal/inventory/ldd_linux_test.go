package inventory_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
)

var (
	lddAbsent    = regexp.MustCompile(`(?m)^\s+(\S+) => not found`)
	lddUndefined = regexp.MustCompile(`(?m)^undefined symbol: ([^\s,]+)`)
	lddVersion   = regexp.MustCompile("version `(\\S+)' not found")
	libraryName  = regexp.MustCompile(`\.so[.\d]*$`)
	pythons      = regexp.MustCompile(`^_?Py`)
)

// librariesIn returns the ELF files in some folders, and any others that are named like libraries.
func librariesIn(t *testing.T, folders []string) (paths []string) {
	for _, folder := range folders {
		require.NoError(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && (libraryName.MatchString(path) || isELF(path)) {
				paths = append(paths, path)
			}
			return err
		}))
	}
	return paths
}

func isELF(path string) bool {
	h := host.New(host.Native{}, false)
	defer h.Close()
	return h.Text(path, 4) == "\x7fELF"
}

func matchesOf(pattern *regexp.Regexp, text string) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func set(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// CUDAPATHFINDER_TEST_FOLDERS names real environments, as tests/real/test_would_load.py does. Without it, the
// test takes the C library's converters, which every machine has.
func TestWouldLoadAgreesWithLdd(t *testing.T) {
	folders := filepath.SplitList(os.Getenv("CUDAPATHFINDER_TEST_FOLDERS"))
	paths := librariesIn(t, folders)
	if len(folders) == 0 {
		paths, _ = filepath.Glob("/usr/lib*/*-linux-gnu/gconv/EUC*.so")
		others, _ := filepath.Glob("/usr/lib*/gconv/EUC*.so")
		paths = append(paths, others...)
	}
	require.NotEmpty(t, paths)
	refused := 0
	for _, path := range paths {
		if !agreesWithLdd(t, path) {
			refused++
		}
	}
	t.Logf("%d files, of which the loader refuses %d", len(paths), refused)
}

// agreesWithLdd reports whether the file loads.
func agreesWithLdd(t *testing.T, path string) bool {
	h := host.New(host.Native{}, false)
	defer h.Close()
	inv := inventory.New(h, &model.Process{OS: "linux", Arch: runtime.GOARCH, Python: &model.Python{}}, nil, false)
	ldd := exec.Command("ldd", "-r", path)
	ldd.Env = []string{"PATH=" + os.Getenv("PATH")}
	output, err := ldd.CombinedOutput()
	said, load := string(output), inv.WouldLoad(path, inventory.Before{})
	if err != nil || strings.Contains(said, "error while loading") { // It is static, or is not for this machine.
		assert.False(t, load.OK() && libraryName.MatchString(path), "%s: %s", path, said)
		return false
	}
	var absent, lacking []string
	for _, fault := range load.Faults {
		switch reason := fault.Reason.(type) {
		case model.Missing:
			absent = append(absent, fault.Library)
		case model.MissingSymbols:
			lacking = append(lacking, reason.Symbols...)
		case model.UndefinedSymbols:
			lacking = append(lacking, reason.Symbols...)
		case model.OldRuntime:
			lacking = append(lacking, reason.Version)
		default:
			assert.Fail(t, "the loader accepts what we refuse", "%s: %#v", path, reason)
		}
	}
	assert.Equal(t, set(matchesOf(lddAbsent, said)), set(absent), path)
	// ldd runs no Python. It also lists all that an absent library or version would have supplied.
	undefined := slices.DeleteFunc(matchesOf(lddUndefined, said), pythons.MatchString)
	if versions := matchesOf(lddVersion, said); absent != nil || versions != nil {
		assert.Subset(t, append(undefined, versions...), lacking, path)
		assert.False(t, load.OK(), path)
	} else {
		assert.Equal(t, set(undefined), set(lacking), path)
	}
	return load.OK()
}
