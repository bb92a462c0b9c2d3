package catalog

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var fileTables = map[string][]File{"headers": Headers, "tools": Tools, "bitcode": Bitcode, "static": Static}

// exampleName makes a file name from a stem.
func exampleName(stem string, number int, windows bool) string {
	stem = strings.Replace(stem, "*", "part", 1)
	if windows {
		return fmt.Sprintf("%s_%d.dll", stem, number)
	}
	return fmt.Sprintf("%s.so.%d", stem, number)
}

func TestEachNameLeadsToItsOwnEntry(t *testing.T) {
	for i, library := range Libraries {
		assert.Same(t, &Libraries[i], LibraryNamed(library.Name), library.Name)
	}
	for kind, table := range fileTables {
		for i, file := range table {
			assert.Same(t, &table[i], FileNamed(table, file.Name), "%s %s", kind, file.Name)
		}
	}
}

func TestEachStemMatchesOneEntry(t *testing.T) {
	type claim struct {
		stems Stems
		Identity
	}
	var claims []claim
	for i, library := range Libraries {
		assert.NotEmpty(t, library.Stems.Linux, library.Name)
		claims = append(claims, claim{library.Stems, Identity{&Libraries[i], false, 7}})
		for _, part := range library.Parts {
			claims = append(claims, claim{part, Identity{&Libraries[i], true, 7}})
		}
	}
	for _, windows := range []bool{false, true} {
		for i, c := range claims {
			if c.stems.On(windows) == "" {
				continue
			}
			name := exampleName(c.stems.On(windows), 7, windows)
			assert.Equal(t, c.Identity, Identify(name, windows), name)
			split, _ := Split(name, windows)
			for j, other := range claims {
				assert.Equal(t, i == j, split.Is(other.stems), "%s against %v", name, other.stems)
			}
		}
	}
}

func TestNumbersThatAreNoMajorServeEveryMajor(t *testing.T) {
	for _, name := range []string{
		"libnvvm.so.4", "nvvm64_40_0.dll", "libcurand.so.10", "libcudnn.so.9", "libnvinfer.so.11",
		"libnvToolsExt.so.1", "libcudla.so.1", "cupti64_2025.2.1.dll",
	} {
		id := Identify(name, strings.HasSuffix(name, ".dll"))
		require.NotNil(t, id.Library, name)
		assert.Zero(t, id.CUDA(), name)
		for _, major := range MinimumDriver {
			assert.True(t, id.Serves(major.CUDA), "%s under CUDA %d", name, major.CUDA)
		}
	}
}

func TestNumbersCoverEveryMajorThatHasAWheel(t *testing.T) {
	for _, library := range Libraries {
		if len(library.Numbers) == 0 {
			continue
		}
		var want, got []int
		for _, major := range MinimumDriver {
			if library.Package.WheelFor(major.CUDA) != "" {
				want = append(want, major.CUDA)
			}
		}
		for _, number := range library.Numbers {
			got = append(got, number.CUDA)
		}
		assert.Equal(t, want, got, library.Name)
	}
}

func TestOnlyTheDriversLibrariesHaveNoPackage(t *testing.T) {
	for _, library := range Libraries {
		assert.Equal(t, library.Driver, library.Package == nil, library.Name)
	}
}

func TestLateNamesOtherLibraries(t *testing.T) {
	for _, library := range Libraries {
		for _, name := range library.Late {
			late := LibraryNamed(name)
			require.NotNil(t, late, "%s opens %s", library.Name, name)
			assert.Equal(t, name, late.Name)
			assert.NotEqual(t, library.Name, name)
		}
	}
}

func TestDistinctPartsAndMajorMarkersAreTheLibrarysOwnFiles(t *testing.T) {
	for i, library := range Libraries {
		for _, own := range []Stems{library.DistinctPart, {Linux: library.MajorMarker.Stem}} {
			for _, windows := range []bool{false, true} {
				if stem := own.On(windows); stem != "" {
					assert.Same(t, &Libraries[i], Identify(exampleName(stem, 7, windows), windows).Library, stem)
				}
			}
		}
		assert.Equal(t, library.MajorMarker.Stem == "", library.MajorMarker.Text == "", library.Name)
	}
}

func TestAFamilySharesItsPackageAndNumbers(t *testing.T) {
	families := map[string][]Library{}
	for _, library := range Libraries {
		families[library.FamilyName()] = append(families[library.FamilyName()], library)
	}
	for _, members := range families {
		for _, member := range members {
			assert.Equal(t, len(members) > 1, member.Family != "", member.Name)
			assert.Equal(t, members[0].Package, member.Package, member.Name)
			assert.Equal(t, members[0].Numbers, member.Numbers, member.Name)
		}
	}
}

func TestEachPrefixOwnsItsSymbols(t *testing.T) {
	for i, library := range Libraries {
		for _, prefix := range library.Symbols {
			assert.Same(t, &Libraries[i], OwnerOf(prefix+"Create"), prefix)
		}
	}
}

func TestSymbolsGoToTheLibraryThatDefinesThem(t *testing.T) {
	for symbol, name := range map[string]string{
		"cuInit": "cuda", "cuFileRead": "cufile", "__cudaRegisterFatBinary": "cudart",
		"cublasCreate_v2": "cublas", "cublasLtMatmul": "cublasLt", "cublasMpCreate": "cublasmp",
		"cublasdxCreateDescriptor": "mathdx", "cusparseLtInit": "cusparseLt", "cufftPlan1d": "cufft",
		"nvshmemx_init_attr": "nvshmem_host", "nppsAdd_32f_Ctx": "npps",
	} {
		assert.Same(t, LibraryNamed(name), OwnerOf(symbol), symbol)
	}
	for _, symbol := range []string{"fftw_execute", "dgemm_", "curl_easy_init", "nppiAdd_8u_C1RSfs_Ctx"} {
		assert.Nil(t, OwnerOf(symbol), symbol)
	}
}

func TestEachFileHasAPackageAndANameOfItsOwn(t *testing.T) {
	for kind, table := range fileTables {
		seen := map[string]bool{}
		for _, file := range table {
			assert.NotNil(t, file.Package, file.Name)
			assert.NotEmpty(t, file.Linux, file.Name)
			assert.False(t, seen[file.Linux], "two %s are %s", kind, file.Linux)
			seen[file.Linux] = true
		}
	}
}

func TestBelowHoldsPlainRelativePatterns(t *testing.T) {
	for _, table := range fileTables {
		for _, file := range table {
			for _, below := range file.Below {
				assert.Equal(t, path.Clean(below), below)
				for element := range strings.SplitSeq(strings.TrimPrefix(below, "../"), "/") {
					assert.Regexp(t, `^[\w-]*\*?[\w-]*$`, element, below)
					assert.NotEmpty(t, element, below)
				}
			}
		}
	}
}

func TestNeedsNameOtherHeaderSets(t *testing.T) {
	needed := map[string]bool{}
	for _, set := range Headers {
		for _, name := range set.Needs {
			assert.NotNil(t, FileNamed(Headers, name), "%s needs %s", set.Name, name)
			assert.NotEqual(t, set.Name, name)
			needed[name] = true
		}
	}
	for _, set := range Headers {
		assert.True(t, set.Provides == nil || needed[set.Name], "nothing needs what %s provides", set.Name)
	}
}

func TestNoHeaderSetProvidesAnothersAnchor(t *testing.T) {
	for _, set := range Headers {
		for _, other := range Headers {
			claimed := slices.ContainsFunc(set.Provides, func(prefix string) bool { return strings.HasPrefix(other.Linux, prefix) })
			assert.False(t, claimed && other.Name != set.Name, "%s provides %s", set.Name, other.Linux)
		}
	}
}

func TestWheelNamesAreWellFormed(t *testing.T) {
	for p := range Packages {
		assert.Regexp(t, `^[a-z0-9-]*$`, p.WheelFor(12)+p.WheelFor(13))
		if p.Wheel13 != "" {
			assert.NotContains(t, p.WheelFor(13), "-cu13", "these are placeholders")
		}
		if p.Wheel == "" && p.Wheel13 != "" {
			assert.Equal(t, 13, p.Since, p.Wheel13)
		}
		if p.Toolkit != "" && p.Wheel != "" {
			assert.NotEmpty(t, p.Wheel13, "the toolkit's wheels lost their suffix in CUDA 13: %s", p.Wheel)
		}
	}
}
