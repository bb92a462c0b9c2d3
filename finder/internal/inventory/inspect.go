package inventory

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/ldso"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/version"
)

// Inspector says what one file is.
type Inspector struct {
	host    *host.Host
	arch    string
	loader  *ldso.Loader
	origins *Origins
	order   *layout.Order
}

// Inspect reads any file as a library.
func (i *Inspector) Inspect(path string) *Candidate {
	c := &Candidate{Path: path, Folder: i.host.Dir(path), Name: i.host.Base(path)}
	file, err := i.loader.Read(path)
	c.File = file
	if file != nil && file.SOName != "" {
		c.Name = file.SOName
	}
	i.identify(c)
	c.Flaw = i.flawOf(c, err)
	return c
}

func (i *Inspector) identify(c *Candidate) {
	c.ID = catalog.Identify(c.Name, i.host.Windows)
	if c.ID.Library != nil {
		c.Package = c.ID.Library.Package
	}
	c.CUDA = i.majorOf(c)
}

func (i *Inspector) flawOf(c *Candidate, err error) *model.Problem {
	switch {
	case err != nil && !i.host.IsFile(c.Path):
		return model.Fail(model.NotFound, model.Unreadable{Path: c.Path, Err: err})
	case err != nil:
		return model.Fail(model.Unloadable, model.Damaged{Path: c.Path, Err: err})
	case c.File.Windows != i.host.Windows:
		return model.Fail(model.NotFound, model.WrongOS{Path: c.Path})
	case c.File.Arch != i.arch:
		return model.Fail(model.NotFound, model.WrongCPU{Path: c.Path, Has: c.File.Arch, Want: i.arch})
	case !c.File.Shared:
		return model.Fail(model.Unloadable, model.NotShared{Path: c.Path})
	case c.ID.Library != nil && i.IsStub(c.Path):
		return model.Fail(model.NotFound, model.Stub{Path: c.Path})
	}
	return nil
}

// IsNative reports whether a file is a library or a program for this system and CPU.
func (i *Inspector) IsNative(c *Candidate) bool {
	return c.File != nil && c.File.Arch == i.arch && c.File.Windows == i.host.Windows
}

// IsStub reports whether a library is one of the toolkit's link-time stand-ins. The driver's stub has
// no mark but its folder. The other stubs are small, and say what they are.
func (i *Inspector) IsStub(path string) bool {
	inStubs := func(path string) bool {
		// Only the nearest two folders count: a project may well be called "something-stubs".
		dir := i.host.Dir(path)
		parent := i.host.Base(i.host.Dir(dir))
		return i.host.Base(dir) == "stubs" || parent == "stubs" || strings.HasSuffix(parent, "-stubs")
	}
	if inStubs(path) || inStubs(i.host.Real(path)) {
		return true
	}
	const largestStub = 256 << 10
	info, _ := i.host.Stat(path)
	return info.Size <= largestStub && strings.Contains(i.host.Text(path, largestStub), "stub version")
}

// inspectFile looks at a header, a tool, or a bitcode or static library.
func (i *Inspector) inspectFile(t Target, folder string) *Candidate {
	name := t.Entry.On(i.host.Windows)
	c := &Candidate{Path: i.host.Join(folder, name), Folder: folder, Name: name, Package: t.Package()}
	c.CUDA = i.majorOf(c)
	switch info, err := i.host.Stat(c.Path); {
	case err != nil:
		c.Flaw = model.Fail(model.NotFound, model.Unreadable{Path: c.Path, Err: err})
	case !info.Regular:
		c.Flaw = model.Fail(model.NotFound, model.NotRegular{Path: c.Path})
	case t.Kind == model.Tool && !info.Executable:
		c.Flaw = model.Fail(model.NotFound, model.Say("%s is not executable", c.Path))
	}
	return c
}

// Origin returns what a file's install says about it. No install speaks for the driver.
func (i *Inspector) Origin(c *Candidate) Origin {
	if c.ID.IsDriver() {
		return Origin{}
	}
	// libcudnn.so.9 is the same file in the wheels of every major, so one of its parts tells the wheel.
	if library := c.ID.Library; library != nil && !c.ID.Part && library.DistinctPart != (catalog.Stems{}) {
		if paths := i.siblings(c, library.DistinctPart); len(paths) > 0 {
			return i.origins.Of(paths[0], c.Package)
		}
	}
	return i.origins.Of(c.Path, c.Package)
}

// Version returns the component's own version, or "".
func (i *Inspector) Version(c *Candidate) version.Version {
	if stated := i.Origin(c).Version; stated != "" || c.File == nil {
		return stated
	}
	if numbers, ok := c.File.FileVersion(); ok && c.ID.IsDriver() {
		return windowsDriverVersion(numbers)
	}
	if inName := i.VersionInName(c); i.host.Base(i.host.Real(c.Path)) != c.Name && inName.Len() > 1 {
		return inName
	}
	return ""
}

// VersionInName returns the numbers of a library's real file name, as in libcublas.so.12.9.1.4.
func (i *Inspector) VersionInName(c *Candidate) version.Version {
	split, _ := catalog.Split(i.host.Base(i.host.Real(c.Path)), i.host.Windows)
	return version.Version(split.Number)
}

// IsOlder reports whether a file is known to be older than a version. A file name may leave out the
// last numbers, so 9.10.2 passes for 9.10.2.21.
func (i *Inspector) IsOlder(c *Candidate, minimum version.Version) bool {
	if minimum == "" {
		return false
	}
	own := i.Version(c)
	return own != "" && own.Compare(minimum) < 0 && !(own.Len() < minimum.Len() && own.SameRelease(minimum))
}

// IsOutside reports whether a file is known to be outside a range. Where its name leaves out the last numbers of
// the range's lower bound, it passes for that version, as in IsOlder.
func (i *Inspector) IsOutside(c *Candidate, versions string) bool {
	if versions == "" {
		return false
	}
	allowed, _ := version.ParseRange(versions) // ParseTarget checked it.
	own := i.Version(c)
	if minimum := allowed.Minimum(); own != "" && own.Len() < minimum.Len() && own.SameRelease(minimum) {
		return false
	}
	return own != "" && !allowed.Contains(own)
}

// Describe returns a file as a problem names it.
func (i *Inspector) Describe(c *Candidate) model.File {
	file := model.File{Path: c.Path, Loaded: c.Loaded}
	if c.ID.Library != nil || c.Package != nil {
		file.Version = i.Version(c)
	}
	return file
}

// Found returns a file as a result.
func (i *Inspector) Found(kind model.Kind, name string, c *Candidate) model.Found {
	found := model.Found{Name: name, Path: c.Path, Source: c.Source, Version: i.Version(c), CUDA: c.CUDA, Loaded: c.Loaded}
	if found.Source == "" { // This is costly, so it waits until the file is a result.
		found.Source = i.order.SourceOf(c.Path, layout.Want{Kind: kind, Package: c.Package})
	}
	if owner := i.Origin(c).Owner; owner != nil {
		found.Wheel = owner.Name()
	}
	switch kind {
	case model.Headers:
		found.Path = c.Folder
	case model.Library:
		found.SOName = c.Name
	}
	return found
}

// Folders returns a file's folder and, if it is a link, the folder of the file that it leads to.
func (i *Inspector) Folders(c *Candidate) []string { return foldersOf(i.host, c.Path, c.Folder) }

func foldersOf(h *host.Host, path, folder string) []string {
	if !h.IsAbs(path) {
		return nil
	}
	if real := h.Dir(h.Real(path)); !h.Same(real, folder) {
		return []string{folder, real}
	}
	return []string{folder}
}

// SameFolder reports whether two files lie together, or the files that they link to do.
func (i *Inspector) SameFolder(a, b *Candidate) bool {
	return i.host.Same(a.Folder, b.Folder) || slices.ContainsFunc(i.Folders(a), func(dir string) bool {
		return slices.ContainsFunc(i.Folders(b), func(other string) bool { return i.host.Same(dir, other) })
	})
}
