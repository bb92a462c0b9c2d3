package check

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
)

// mixedMajors finds the binaries that bring in libraries which no one major has.
func mixedMajors(c *contents) (findings []model.Finding) {
	for _, b := range c.outermost() {
		if first, second := clashingLinks(b); first != "" {
			findings = append(findings, problem("two-majors", model.TwoMajorsLinked{Binary: c.name(b.Path), First: first, Second: second}))
		}
	}
	return findings
}

func clashingLinks(b *inventory.Binary) (first, second string) {
	links := linksOf(b, inventory.Declared)
	for _, link := range links {
		major := link.Target.ID.CUDA()
		clashes := func(other inventory.Link) bool { return major != 0 && !other.Target.ID.Serves(major) }
		if at := slices.IndexFunc(links, clashes); at >= 0 {
			return link.Target.Name, links[at].Target.Name
		}
	}
	return "", ""
}

func linksOf(b *inventory.Binary, kind inventory.LinkKind) []inventory.Link {
	return slices.DeleteFunc(slices.Clone(b.Links), func(link inventory.Link) bool { return link.Kind != kind })
}

// runPaths finds the entries of run paths that don't start from the binary's own folder.
func runPaths(c *contents) (findings []model.Finding) {
	users := map[string][]string{}
	for _, b := range c.own {
		for _, entry := range sortedSet(b.File.RunPath) {
			if !strings.HasPrefix(entry, "$ORIGIN") && !strings.HasPrefix(entry, "${ORIGIN}") {
				users[entry] = append(users[entry], c.name(b.Path))
			}
		}
	}
	var system model.SystemRunPath
	for _, folder := range slices.Sorted(maps.Keys(users)) {
		switch by := users[folder]; {
		case !strings.HasPrefix(folder, "/"):
			findings = append(findings, remark("run-path", model.RelativeRunPath{Folder: folder, By: by}))
		case isSystemFolder(folder):
			system.Folders, system.By = append(system.Folders, folder), sortedSet(append(system.By, by...))
		default:
			findings = append(findings, problem("run-path", model.BuildRunPath{Folder: folder, By: by}))
		}
	}
	if system.Folders != nil {
		findings = append(findings, remark("run-path", system))
	}
	return findings
}

// isSystemFolder holds where users' machines keep libraries too, so that a packager may well mean the path.
func isSystemFolder(folder string) bool {
	starts := []string{"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/", "/usr/local/lib/", "/usr/local/lib64/", "/usr/local/cuda", "/usr/local/nvidia/", "/opt/"}
	// A build image keeps its Pythons and compilers in /opt too.
	isOfBuild := slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(folder), func(r rune) bool { return !unicode.IsLetter(r) }), isBuildWord)
	return !isOfBuild && slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(folder+"/", start) })
}

func isBuildWord(word string) bool {
	return slices.Contains([]string{"env", "envs", "venv", "build", "python", "cpython"}, word) ||
		strings.HasSuffix(word, "conda") || strings.HasSuffix(word, "toolset")
}

// bundledLibraries makes a problem only of the driver's, since a copy of those serves no other machine.
func bundledLibraries(c *contents) (findings []model.Finding) {
	var drivers, others model.Some
	for _, b := range c.bundled {
		library := catalog.IdentifyBundled(c.inv.Host.Base(b.Path), c.inv.Host.Windows).Library
		if library != nil && library.Driver && !c.inv.Files.IsStub(b.Path) {
			drivers = append(drivers, c.name(b.Path))
		} else {
			others = append(others, c.name(b.Path))
		}
	}
	if drivers != nil {
		findings = append(findings, problem("bundled", model.Say("The wheel holds a copy of the driver, %s, which finds no GPU under any other release of that", drivers).
			Then("Exclude it from the repair. Each user's own driver has it.")))
	}
	if others != nil {
		findings = append(findings, remark("bundled", model.Say("The wheel holds its own copy of CUDA's %s", others).
			Then("A process that uses another CUDA package may get both copies. Exclude it from the repair, and require its wheel.")))
	}
	return findings
}
