package check

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/fatbin"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/wants"
)

// contents is what package inventory reads in a wheel.
type contents struct {
	inv          *inventory.Inventory
	machine      *machine
	distribution *pydist.Distribution
	// own are the packager's binaries, and bundled the copies of CUDA's libraries.
	own, bundled []*inventory.Binary
	// code is the GPU code of each of own.
	code    map[*inventory.Binary]fatbin.Code
	scripts []string
	usage   *wants.Usage
	// wants are those that the binaries show.
	wants []wants.Want
	// unread tells of the binaries that could not be checked.
	unread []model.Finding
}

func readContents(inv *inventory.Inventory, m *machine) (*contents, *model.Problem) {
	distributions := inv.Sites.Distributions.In(m.site)
	at := slices.IndexFunc(distributions, func(d *pydist.Distribution) bool { return strings.HasSuffix(d.Dir, ".dist-info") })
	if at < 0 {
		return nil, model.Fail(model.Invalid, model.NotAWheel{})
	}
	c := &contents{inv: inv, machine: m, distribution: distributions[at], code: map[*inventory.Binary]fatbin.Code{}}
	found := &inventory.Package{Binaries: c.readFiles(), Distributions: []*pydist.Distribution{c.distribution}}
	found.Scripts = c.scripts
	c.usage, _ = wants.NewReader(inv).Read(found) // Only a single binary can be a problem.
	c.wants = slices.DeleteFunc(slices.Clone(c.usage.Wants), func(w wants.Want) bool {
		return w.Binary == nil || w.Evidence == model.Called && c.isBundled(w.By)
	})
	return c, nil
}

// readFiles sorts the wheel's files, and returns the paths of the binaries that were read.
// Programs count too, so a binary is told by its first bytes and not by its name.
func (c *contents) readFiles() (binaries []string) {
	var foreign, others []string
	for _, path := range c.machine.installed() {
		if strings.HasSuffix(path, ".py") {
			c.scripts = append(c.scripts, path)
			continue
		}
		if !c.isBinary(path) {
			others = append(others, path)
			continue
		}
		b, failure := c.inv.ReadBinary(path)
		switch file, _ := c.inv.Loader.Read(path); {
		case failure == nil && c.isBundled(path):
			c.bundled, binaries = append(c.bundled, b), append(binaries, path)
		case failure == nil:
			c.own, binaries = append(c.own, b), append(binaries, path)
			c.code[b] = fatbin.Read(b.File)
		case !c.isLibraryName(path): // Such as a .cubin or a .o, which are ELF too.
		case file != nil && !c.inv.Files.IsNative(c.inv.Files.Inspect(path)):
			foreign = append(foreign, c.name(path))
		default:
			c.unread = append(c.unread, problem("damaged", c.forPackager(failure.Reason)))
		}
	}
	if len(foreign) > 0 {
		reason := model.ForOtherPlatform{Paths: foreign, OS: c.machine.platform.OS, Arch: c.machine.platform.Arch, AreAll: binaries == nil}
		c.unread = append(c.unread, model.Finding{Check: "platform", Remark: !reason.AreAll, Reason: reason})
	}
	for _, path := range others {
		if c.isLibraryName(path) && c.wouldBeLoaded(path) {
			c.unread = append(c.unread, problem("damaged", c.forPackager(c.inv.Files.Inspect(path).Flaw.Reason)))
		}
	}
	return binaries
}

// wouldBeLoaded judges a file that has a library's name, and is none. Beside sound binaries, a libfoo.so that none of
// them links is a link or a linker's script. A file of another name is an extension module.
func (c *contents) wouldBeLoaded(path string) bool {
	name := c.machine.Base(path)
	isLinked := slices.ContainsFunc(c.own, func(b *inventory.Binary) bool { return slices.Contains(b.File.Needed, name) })
	return c.own == nil || isLinked || !strings.HasPrefix(name, "lib")
}

func (c *contents) isBinary(path string) bool {
	magic := c.inv.Host.Text(path, 4)
	return magic == "\x7fELF" || strings.HasPrefix(magic, "MZ")
}

// isLibraryName holds for the name of a library or an extension module, of either system.
func (c *contents) isLibraryName(path string) bool {
	name := c.machine.Base(path)
	_, isSO := catalog.Split(name, false)
	_, isDLL := catalog.Split(name, true)
	return isSO || isDLL || strings.HasSuffix(strings.ToLower(name), ".pyd")
}

// name returns the archive's name for an installed file.
func (c *contents) name(path string) string { return c.machine.entryAt(path) }

func (c *contents) isBundled(path string) bool { return c.identify(path).Library != nil }

// identify places one of the wheel's files in the catalog, even if a repair has renamed it.
func (c *contents) identify(path string) catalog.Identity {
	return catalog.IdentifyBundled(c.machine.Base(path), c.machine.Windows)
}

// outermost returns the packager's binaries that no other of them brings in.
func (c *contents) outermost() []*inventory.Binary {
	inner := map[host.ID]bool{}
	for _, b := range c.own {
		for _, member := range b.Members[1:] {
			inner[c.id(member.Path)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(c.own), func(b *inventory.Binary) bool { return inner[c.id(b.Path)] })
}

func (c *contents) id(path string) host.ID {
	info, _ := c.machine.Stat(path)
	return info.ID
}

// linkedNames returns the CUDA files that the binaries link and the wheel doesn't hold, the driver's included.
func (c *contents) linkedNames() (names []string) {
	for _, b := range slices.Concat(c.own, c.bundled) {
		for _, link := range b.Links {
			isHeld := func(held *inventory.Binary) bool { return c.machine.Equal(held.Name, link.Target.Name) }
			if (link.Kind == inventory.Declared || link.Kind == inventory.Delayed) && !slices.ContainsFunc(c.bundled, isHeld) {
				names = append(names, link.Target.Name)
			}
		}
	}
	return sortedSet(names)
}

// links reports whether a binary links or calls a library.
func (c *contents) links(library *catalog.Library) bool {
	return slices.ContainsFunc(c.usage.For(library), func(w wants.Want) bool { return w.Evidence.AtLoad() })
}

// findScript is wants.Usage.FindScript, for every Python file of the wheel.
func (c *contents) findScript(test func(code string) bool) string {
	return wants.FindScriptAmong(c.inv.Host, c.scripts, test)
}

func (c *contents) anyScript(test func(code string) bool) bool { return c.findScript(test) != "" }
