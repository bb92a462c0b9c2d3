package resolve

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
)

// Copy is one file that may answer a goal.
type Copy struct {
	// Path is as found, with its links unresolved. For a header set it is the set's own header.
	Path string
	// Folder holds it, or for a header set is the folder to give a compiler.
	Folder string
	// Name is a library's SONAME, or failing that its file name.
	Name   string
	CUDA   int
	Source model.Source
	Loaded bool
	// Flaw is why no plan can use it.
	Flaw *model.Problem
	// File is nil unless it is a readable binary.
	File *binfile.File

	id      catalog.Identity
	pkg     *catalog.Package
	install *layout.Install
	verdict *model.Verdict
	// given marks a loaded library, or its other half: all that the process can get, so it is not
	// refused for its major.
	given bool
	// unaided marks a file that the loader will open by itself.
	unaided bool
}

type parsed struct {
	file *binfile.File
	err  error
}

func (s *Session) parse(path string) (*binfile.File, error) {
	opened, err := s.Host.Open(path)
	if err != nil {
		return nil, err
	}
	result, ok := s.binaries[opened.ID]
	if !ok {
		result.file, result.err = binfile.Parse(opened, opened.Size)
		s.binaries[opened.ID] = result
	}
	return result.file, result.err
}

// inspect reads a file as a library.
func (s *Session) inspect(path string) *Copy {
	c := &Copy{Path: path, Folder: s.Host.Dir(path), Name: s.Host.Base(path)}
	file, err := s.parse(path)
	if c.File = file; file != nil && file.SOName != "" {
		c.Name = file.SOName
	}
	s.identify(c)
	c.Flaw = s.flawOf(c, err)
	return c
}

func (s *Session) identify(c *Copy) {
	if c.id = catalog.Identify(c.Name, s.Host.Windows); c.id.Library != nil {
		c.pkg = c.id.Library.Package
	}
	c.CUDA = s.majorOf(c)
}

func (s *Session) flawOf(c *Copy, err error) *model.Problem {
	switch {
	case err != nil && !s.Host.IsFile(c.Path):
		return model.Problemf(model.NotFound, "%s can't be read: %s", c.Path, host.Reason(err))
	case err != nil:
		return s.damaged(c, err)
	case c.File.Windows != s.Host.Windows:
		return model.Problemf(model.NotFound, "%s is built for another operating system", c.Path)
	case c.File.Arch != s.Process.Arch:
		return model.Problemf(model.NotFound, "%s is built for another CPU (%s, not %s)", c.Path, c.File.Arch, s.Process.Arch)
	case !c.File.Shared:
		return model.Problemf(model.Unloadable, "%s is not a shared library", c.Path)
	case c.id.Library != nil && s.IsStub(c.Path):
		return model.Problemf(model.NotFound, "%s is a stub, which serves only for linking", c.Path)
	}
	return nil
}

func (s *Session) damaged(c *Copy, err error) *model.Problem {
	problem := model.Problemf(model.Unloadable, "%s can't be loaded: %s", c.Path, host.Reason(err))
	problem.Fixes = s.reinstallFixes(c)
	return problem
}

// IsStub reports whether a library is one of the toolkit's link-time stand-ins. The driver's has no
// mark but its folder; the others are small, and say what they are.
func (s *Session) IsStub(path string) bool {
	inStubs := func(path string) bool {
		// Only the nearest two folders count: a project may well be called "something-stubs".
		dir := s.Host.Dir(path)
		parent := s.Host.Base(s.Host.Dir(dir))
		return s.Host.Base(dir) == "stubs" || parent == "stubs" || strings.HasSuffix(parent, "-stubs")
	}
	if inStubs(path) || inStubs(s.Host.Real(path)) {
		return true
	}
	const largestStub = 256 << 10
	if info, _ := s.Host.Stat(path); info.Size > largestStub {
		return false
	}
	data, _ := s.Host.Head(path, largestStub)
	return bytes.Contains(data, []byte("stub version"))
}

// inspectFile looks at a header, a tool, or a bitcode or static library.
func (s *Session) inspectFile(t target, folder string) *Copy {
	name := t.entry.On(s.Host.Windows)
	c := &Copy{Path: s.Host.Join(folder, name), Folder: folder, Name: name, pkg: t.pkg()}
	c.CUDA = s.majorOf(c)
	switch info, err := s.Host.Stat(c.Path); {
	case err != nil:
		c.Flaw = model.Problemf(model.NotFound, "%s can't be read: %s", c.Path, host.Reason(err))
	case !info.Regular:
		c.Flaw = model.Problemf(model.NotFound, "%s is not a regular file", c.Path)
	case t.kind == model.Tool && !info.Executable:
		c.Flaw = model.Problemf(model.NotFound, "%s is not executable", c.Path)
	}
	return c
}

// loadedCopies returns the libraries in the process that answer a target, in the order of loading.
func (s *Session) loadedCopies(t target) (copies []*Copy) {
	if t.kind != model.Library {
		return nil
	}
	for _, loaded := range s.Process.Loaded {
		if s.matches(t, loaded.Name) {
			if c := s.loadedNamed(loaded.Name); !slices.Contains(copies, c) {
				copies = append(copies, c)
			}
		}
	}
	return copies
}

// loadedNamed returns the library that holds a SONAME, which is the first to have been loaded, or nil.
func (s *Session) loadedNamed(name string) *Copy {
	at := slices.IndexFunc(s.Process.Loaded, func(l model.Loaded) bool { return s.Host.Equal(l.Name, name) })
	if at < 0 {
		return nil
	}
	loaded := s.Process.Loaded[at]
	if s.loaded[loaded.Name] == nil {
		path := s.Host.Clean(loaded.Path)
		c := &Copy{Path: path, Folder: s.Host.Dir(path), Name: loaded.Name, Loaded: true, given: true}
		// Its file may since have been deleted or replaced. It is then taken on trust.
		if file, err := s.parse(path); err == nil && s.Host.IsAbs(path) && cmp.Or(file.SOName, loaded.Name) == loaded.Name {
			c.File = file
		}
		s.identify(c)
		s.loaded[loaded.Name] = c
	}
	return s.loaded[loaded.Name]
}

// Facts returns what a copy's install says about it.
func (s *Session) Facts(c *Copy) layout.Facts {
	facts, ok := s.facts[c.Path]
	if !ok {
		if c.id.Library == nil || !c.id.Library.Driver {
			facts = s.Layout.FactsOf(s.judgeOf(c), c.pkg)
		}
		s.facts[c.Path] = facts
	}
	return facts
}

// judgeOf returns the file by which a copy's wheel is known, which is nearly always its own.
func (s *Session) judgeOf(c *Copy) string {
	if library := c.id.Library; library != nil && !c.id.Part && library.Judge != (catalog.Stems{}) {
		if paths := s.siblings(c, library.Judge); len(paths) > 0 {
			return paths[0]
		}
	}
	return c.Path
}

// siblings returns the files of a stem that lie beside a copy and share its number, or have none.
// Shorter names come first, so a SONAME precedes the full name that it links to.
func (s *Session) siblings(c *Copy, stems catalog.Stems) (paths []string) {
	for _, dir := range s.foldersOf(c) {
		names, _ := s.Host.List(dir)
		for _, name := range names {
			if split, ok := catalog.Split(name, s.Host.Windows); ok && split.Is(stems) {
				if number := catalog.Identify(name, s.Host.Windows).Number; number == c.id.Number || number == 0 {
					paths = append(paths, s.Host.Join(dir, name))
				}
			}
		}
		if len(paths) > 0 {
			break
		}
	}
	slices.SortFunc(paths, host.CompareNumbered)
	return paths
}

// foldersOf returns a copy's folder and, if it is a link, the folder of the file that it leads to.
func (s *Session) foldersOf(c *Copy) []string {
	if !s.Host.IsAbs(c.Path) {
		return nil
	}
	if real := s.Host.Dir(s.Host.Real(c.Path)); !s.Host.Same(real, c.Folder) {
		return []string{c.Folder, real}
	}
	return []string{c.Folder}
}

// Version returns the component's own version, or "".
func (s *Session) Version(c *Copy) string {
	if version := s.Facts(c).Version; version != "" || c.File == nil {
		return version
	}
	if numbers, ok := c.File.FileVersion(); ok && c.id.Library != nil && c.id.Library.Driver {
		return windowsDriverVersion(numbers)
	}
	// A toolkit's real file names carry it, where they have more to them than the SONAME.
	real := s.Host.Base(s.Host.Real(c.Path))
	split, _ := catalog.Split(real, s.Host.Windows)
	if real == c.Name || !strings.Contains(split.Number, ".") {
		return ""
	}
	return split.Number
}

// sourceOf is costly for a loaded library, so it is worked out only for results.
func (s *Session) sourceOf(c *Copy) model.Source {
	if c.Source == "" {
		c.Source = s.Layout.SourceOf(c.Path, s.want(target{kind: model.Library, id: c.id}))
	}
	return c.Source
}
