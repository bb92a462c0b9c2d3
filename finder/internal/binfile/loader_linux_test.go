package binfile

import (
	"bytes"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cudapathfinder/finder/internal/host/hosttest"
)

func TestMadeUpELFAgreesWithDebugELF(t *testing.T) {
	data := madeUp().ELF()
	oracle, err := elf.NewFile(bytes.NewReader(data))
	require.NoError(t, err)
	agreesWithDebugELF(t, oracle, mustParse(t, data))
}

// A program needs alpha@V1 of liba.so, which has lost the symbol. Another library is preloaded.
func TestProvidesAgreesWithTheLoader(t *testing.T) {
	const alpha, beta = "void alpha(void) {}", "void beta(void) {}"
	dir, v1, v2 := t.TempDir(), versionScript(t, "V1 { *; };"), versionScript(t, "V2 { *; };")
	library(t, dir, "liba.so", alpha, v1)
	compile(t, dir, "program", "void alpha(void); int main(void) { alpha(); }", "liba.so", "-Wl,-z,now,-rpath,$ORIGIN")
	want := Import{Name: "alpha", Version: "V1"}
	loads := 0
	for namedCase, flags := range map[string][]string{"V1": {v1}, "V2": {v2}, "no versions": nil} {
		named := mustParse(t, library(t, dir, "liba.so", beta, flags...))
		for otherCase, build := range map[string][]string{
			"the same version": {alpha, v1}, "another version": {alpha, v2}, "no version table": {alpha},
			"left out of any": {alpha, versionScript(t, "V2 { };")}, "without the symbol": {beta, v1},
		} {
			other := mustParse(t, library(t, dir, "libother.so", build[0], build[1:]...))
			command := exec.Command(filepath.Join(dir, "program"))
			command.Env = []string{"LD_PRELOAD=" + filepath.Join(dir, "libother.so")}
			output, err := command.CombinedOutput()
			assert.Equal(t, err == nil, named.AcceptsVersion(want.Version) && other.Provides(want), "%s, %s: %s", namedCase, otherCase, output)
			if err == nil {
				loads++
			}
		}
	}
	assert.Equal(t, 6, loads)
}

// Before 2.41, glibc grants the request by making the stack executable. From then on it refuses the library.
func TestExecStackAgreesWithTheLoader(t *testing.T) {
	dir := t.TempDir()
	compile(t, dir, "program", `#include <dlfcn.h>
		#include <stdio.h>
		int main(int count, char **arguments) {
			if (!dlopen(arguments[1], RTLD_NOW)) return puts(dlerror()) < 0;
			FILE *maps = fopen("/proc/self/maps", "r");
			for (int c; (c = getc(maps)) != EOF;) putchar(c);
		}`, "-ldl")
	plain := hosttest.Binary{Arch: runtime.GOARCH, SOName: "liba.so"}
	asking := plain
	asking.ExecStack = true
	silent := plain.ELF()
	silent[56]-- // PT_GNU_STACK is the last program header.
	for name, data := range map[string][]byte{"plain": plain.ELF(), "asking": asking.ELF(), "silent": silent} {
		path := filepath.Join(dir, name)
		require.NoError(t, os.WriteFile(path, data, 0o644))
		output, err := exec.Command(filepath.Join(dir, "program"), path).Output()
		require.NoError(t, err)
		require.Regexp(t, `\[stack\]|executable stack`, string(output))
		asked := slices.ContainsFunc(strings.Split(string(output), "\n"), func(line string) bool {
			return strings.Contains(line, "executable stack") || strings.Contains(line, "rwxp") && strings.HasSuffix(line, "[stack]")
		})
		assert.Equal(t, asked, mustParse(t, data).ExecStack, name)
	}
}

// A library that exports nothing has an empty hash table, and a repair may move the tables that follow its symbols.
func TestImportsAreFoundWithAnEmptyHashTable(t *testing.T) {
	hideAll := versionScript(t, "{ local: *; };")
	data := library(t, t.TempDir(), "liba.so", "void alpha(void); void *use = alpha;", hideAll, "-Wl,--hash-style=gnu")
	file := mustParse(t, data)
	symbols := file.symbols.(*elfSymbols)
	require.EqualValues(t, 1, symbols.r.u32(symbols.gnuHash+4), "the table must be empty")
	moved := uint64(len(data))
	file = mustParse(t, append(data, data[symbols.strings:]...))
	file.symbols.(*elfSymbols).strings = moved
	assert.Contains(t, file.ImportsFrom(""), Import{Name: "alpha"})
	assert.NoError(t, file.Err())
}

func TestOnlyAnImportThatARelocationUsesIsBound(t *testing.T) {
	file := mustParse(t, library(t, t.TempDir(), "liba.so", `void alpha(void); void *use = alpha; __asm__(".globl beta");`))
	imports := []Import{{Name: "alpha"}, {Name: "beta"}}
	require.Subset(t, file.ImportsFrom(""), imports)
	assert.Equal(t, imports[:1], file.Binds(imports))
}

func TestAMisalignedSegmentIsRefusedButIsNoCrash(t *testing.T) {
	data := madeUp().ELF()
	data[elfHeaderSize+16] += 16 // The first segment's address.
	_, err := parse(data)
	assert.ErrorContains(t, err, "aligned")
	assert.NotErrorIs(t, err, ErrCutShort)
	_, err = parse(data[:len(data)-1])
	assert.ErrorIs(t, err, ErrCutShort)
}
