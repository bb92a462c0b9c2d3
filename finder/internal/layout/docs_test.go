package layout_test

import (
	"cmp"
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cudapathfinder/finder/internal/inventory"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
)

var update = flag.Bool("update", false, "rewrite the tables of docs/components.md")

const componentsPage, searchPage = "../../../docs/components.md", "../../../docs/search.md"

func readPage(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestComponentsPageIsCurrent(t *testing.T) {
	const mark = "<!-- The rest of this page is generated. -->\n"
	page := readPage(t, componentsPage)
	introduction, _, ok := strings.Cut(page, mark)
	require.True(t, ok)
	current := introduction + mark + libraryTable() + fileTable("Header sets", model.Headers, catalog.Headers) +
		fileTable("Tools", model.Tool, catalog.Tools) + fileTable("Bitcode libraries", model.Bitcode, catalog.Bitcode) +
		fileTable("Static libraries", model.Static, catalog.Static) + variableTable()
	if *update {
		require.NoError(t, os.WriteFile(componentsPage, []byte(current), 0o644))
		return
	}
	assert.Equal(t, current, page, "run: go test ./finder/internal/layout -run ComponentsPage -update")
}

func heading(title string, columns ...string) string {
	return "\n## " + title + "\n\n" + row(columns...) + strings.Repeat("|---", len(columns)) + "|\n"
}

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func code(words ...string) string {
	if cmp.Or(words...) == "" {
		return "–"
	}
	return "`" + strings.Join(words, "`, `") + "`"
}

// table gives one row to all the names that have the same cells.
type table struct {
	cells []string
	names map[string][]string
}

func (t *table) add(name string, cells ...string) {
	key := strings.Join(cells, " | ")
	if t.names == nil {
		t.names = map[string][]string{}
	}
	if t.names[key] == nil {
		t.cells = append(t.cells, key)
	}
	if !slices.Contains(t.names[key], name) {
		t.names[key] = append(t.names[key], name)
	}
}

func (t *table) addComponent(name, onWindows string, p *catalog.Package, conda string) {
	if name = code(name); onWindows == "" {
		name += "†"
	}
	t.add(name, code(p.WheelFor(12)), code(p.WheelFor(13)), code(cmp.Or(conda, p.Conda)))
}

func (t *table) rows() (text string) {
	for _, cells := range t.cells {
		text += row(strings.Join(t.names[cells], ", "), cells)
	}
	return text
}

func componentHeading(title string) string {
	return heading(title, "Names", "Wheel, CUDA 12", "Wheel, CUDA 13", "conda-forge")
}

func libraryTable() string {
	var t table
	for _, library := range catalog.Libraries {
		t.addComponent(library.Name, library.Stems.Windows, cmp.Or(library.Package, &catalog.Package{}), "")
	}
	return componentHeading("Libraries") + t.rows()
}

func fileTable(title string, kind model.Kind, files []catalog.File) string {
	var t table
	for _, file := range files {
		conda := file.Conda
		if kind == model.Headers {
			conda = cmp.Or(conda, file.Package.CondaDev)
		}
		t.addComponent(file.Name, file.Windows, file.Package, conda)
	}
	return componentHeading(title) + t.rows()
}

func variableTable() string {
	var t table
	add := func(name string, p *catalog.Package) {
		if p != nil && p.Variables != nil {
			t.add(code(name), code(p.Variables...))
		}
	}
	for _, library := range catalog.Libraries {
		add(library.Name, library.Package)
	}
	for _, set := range catalog.Headers {
		add(set.Name, set.Package)
	}
	return heading("Variables of single products", "Libraries and header sets", "Roots, in the order tried") + t.rows()
}

// documentedOrder returns "LABEL: SOURCE" for each label in the table under a heading of the search page.
func documentedOrder(t *testing.T, title string) (order []string) {
	_, section, ok := strings.Cut(readPage(t, searchPage), "# "+title+"\n")
	require.True(t, ok)
	section, _, _ = strings.Cut(section, "\n#")
	for _, cells := range regexp.MustCompile("(?m)^\\| \\d+ \\| `(.+?)` \\|.*\\| `(\\w+)` \\|$").FindAllStringSubmatch(section, -1) {
		for label := range strings.SplitSeq(cells[1], "`, `") {
			order = append(order, label+": "+cells[2])
		}
	}
	return order
}

// actualOrder is documentedOrder's twin, on a machine where every place exists.
func actualOrder(want layout.Want, preferSystem bool) (order []string) {
	m := build(amd64, scenario{
		python: "/conda\n/site", cache: "/cached/lib/libcudart.so.12",
		files: "/{conda/conda-meta/,base/conda-meta/,site/torch/lib/,usr/lib/wsl/lib/,tk/bin/nvcc,cached/lib/libcudart.so.12}",
		env:   "{PATH,LD_LIBRARY_PATH,CONDA_PREFIX,CUDAPATHFINDER_ROOTS,CUDNN_PATH,CUDA_PATH_V12_4}=/tk/bin",
	})
	m.process.Python.BasePrefix = "/base"
	for _, name := range layout.ToolkitVariables {
		m.process.Env = append(m.process.Env, name+"=/tk")
	}
	for install := range inventory.New(host.New(m.disk, false), m.process, []string{"/tk"}, preferSystem).Order.Installs(want) {
		if install.IsSearched() {
			order = append(order, install.Via.Label+": "+string(install.Source))
		}
	}
	return slices.Compact(order)
}

func TestSearchPageHasTheRealOrder(t *testing.T) {
	library := layout.Want{Kind: model.Library, Package: catalog.LibraryNamed("cudnn").Package}
	tool := actualOrder(layout.Want{Kind: model.Tool}, false)
	documented := documentedOrder(t, "The order")
	assert.Equal(t, append(actualOrder(library, false), tool[len(tool)-1]), documented)
	assert.Equal(t, actualOrder(layout.Want{Kind: model.Library, Driver: true}, false), documentedOrder(t, "The driver"))

	var systemFirst []string
	for _, source := range []model.Source{model.Override, model.Environment, model.System, model.Wheel, model.Conda} {
		for _, step := range documented[:len(documented)-1] {
			if strings.HasSuffix(step, string(source)) {
				systemFirst = append(systemFirst, step)
			}
		}
	}
	assert.Equal(t, systemFirst, actualOrder(library, true))
}
