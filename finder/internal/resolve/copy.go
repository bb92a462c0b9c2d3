package resolve

import (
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

// Inspect reads any file as a library.
func (s *Session) Inspect(path string) *Copy {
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
	problem.Fixes = s.ReinstallFixes(c)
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
	return strings.Contains(data, "stub version")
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
