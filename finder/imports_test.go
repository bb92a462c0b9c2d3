package finder_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// layers lists the packages under finder/ from the top down. Each may import only later rows.
var layers = [][]string{
	{"abi", "dl", "internal/catalog/check", "internal/fatbin/count", "internal/host/hosttest", "internal/session/sessiontest"},
	{".", "abi/wire", "internal/native"},
	{"internal/cli"},
	{"internal/activation", "internal/bundle", "internal/check", "internal/doctor", "internal/fix", "internal/view"},
	{"internal/doctor/rules"},
	{"internal/doctor/facts"},
	{"internal/ignore", "internal/needs", "internal/trial"},
	{"internal/session"},
	{"internal/report"},
	{"internal/advice"},
	{"internal/resolve"},
	{"internal/gpucode", "internal/wants"},
	{"internal/inventory"},
	{"internal/layout"},
	{"internal/ldso", "internal/pydist", "internal/readahead"},
	{"internal/atomicfs", "internal/envvar", "internal/fatbin", "internal/lists"},
	{"internal/binfile", "internal/catalog", "internal/host", "internal/ldcache"},
	{"internal/model"},
	{"internal/version"},
}

// forDevelopers are no part of the library.
var forDevelopers = []string{"internal/catalog/check", "internal/fatbin/count", "internal/host/hosttest", "internal/session/sessiontest"}

type source struct {
	path, pkg string
	syntax    *ast.File
}

// sources parses every platform's files, but no tests.
func sources(t *testing.T) (all []source) {
	require.NoError(t, filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		syntax, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		all = append(all, source{name, filepath.ToSlash(filepath.Dir(name)), syntax})
		return err
	}))
	require.NotEmpty(t, all)
	return all
}

func (s source) imports() (paths []string) {
	for _, spec := range s.syntax.Imports {
		paths = append(paths, strings.Trim(spec.Path.Value, `"`))
	}
	return paths
}

func layerOf(pkg string) int {
	return slices.IndexFunc(layers, func(row []string) bool { return slices.Contains(row, pkg) })
}

func TestImportsPointOneWay(t *testing.T) {
	for _, file := range sources(t) {
		require.NotEqual(t, -1, layerOf(file.pkg), "give %s its place in layers", file.pkg)
		for _, imported := range file.imports() {
			if rest, ours := strings.CutPrefix(imported, "cudapathfinder/finder"); ours && !slices.Contains(forDevelopers, file.pkg) {
				assert.Greater(t, layerOf(path.Join(".", rest)), layerOf(file.pkg), "%s imports %s", file.path, imported)
			}
		}
	}
}

// With the layers, this keeps package finder free of cgo.
func TestOnlyAbiAndDlNeedCgo(t *testing.T) {
	for _, file := range sources(t) {
		if slices.Contains(file.imports(), "C") {
			assert.Contains(t, []string{"abi", "internal/native"}, file.pkg, "%s uses cgo", file.path)
		}
		if slices.Contains(file.imports(), "cudapathfinder/finder/internal/native") {
			assert.Contains(t, []string{"abi", "dl"}, file.pkg, "%s imports native", file.path)
		}
	}
}

func TestOnlyHostAndAtomicfsTouchFilesAndNothingRunsPrograms(t *testing.T) {
	for _, file := range sources(t) {
		if slices.Contains(forDevelopers, file.pkg) {
			continue
		}
		assert.NotContains(t, file.imports(), "os/exec", file.path)
		if file.pkg == "internal/host" || file.pkg == "internal/atomicfs" {
			continue
		}
		assert.NotContains(t, file.imports(), "syscall", file.path)
		assert.NotContains(t, file.imports(), "io/ioutil", file.path)
		for node := range ast.Preorder(file.syntax) {
			if pkg, name := selection(node); harmless[pkg] != nil {
				assert.Contains(t, harmless[pkg], name, "%s uses %s.%s", file.path, pkg, name)
			}
		}
	}
}

// harmless is what touches no file, in the packages that can.
var harmless = map[string][]string{
	"os":       {"Environ", "Expand", "Getegid", "Geteuid", "Getgid", "Getuid", "Stderr"},
	"filepath": {"Base", "Clean", "Dir", "FromSlash", "IsAbs", "IsLocal", "Join", "Rel", "ToSlash"},
}

// selection takes apart a node such as os.Open.
func selection(node ast.Node) (pkg, name string) {
	if selector, ok := node.(*ast.SelectorExpr); ok {
		if identifier, ok := selector.X.(*ast.Ident); ok {
			return identifier.Name, selector.Sel.Name
		}
	}
	return "", ""
}
