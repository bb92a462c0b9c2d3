package needs

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/resolve"
)

// Limits on the walk through one package. Each is far above the largest real one.
const maxFiles, maxDepth = 200_000, 32

// subject is a package or a file, as it lies on the disk.
type subject struct {
	// modules are its import names. A file has none.
	modules       []string
	distributions []*layout.Distribution
	binaries      []string
	scripts       []string
	walked        int
}

// locate takes a name for a module, a distribution or a path, in that order.
func locate(s *resolve.Session, name, cwd string) (*subject, *model.Problem) {
	if name == "" || len(name) > model.MaxPathLength {
		return nil, model.Problemf(model.Invalid, "the name of the package is empty, or longer than the limit of %d bytes", model.MaxPathLength)
	}
	isPath := strings.Contains(name, "/") || s.Host.Windows && strings.Contains(name, `\`)
	if !isPath {
		if found := locateModule(s, name); found != nil {
			return found, nil
		}
		if found := locateDistribution(s, name); found != nil {
			return found, nil
		}
	}
	path := s.Host.Clean(name)
	if !s.Host.IsAbs(name) && cwd != "" {
		path = s.Host.Join(cwd, path)
	}
	switch found := (&subject{}); {
	case s.Host.IsAbs(path) && s.Host.IsDir(path):
		found.walk(s, path, 0)
		return found, nil
	case s.Host.IsAbs(path) && s.Host.Exists(path):
		if c := s.Inspect(path); c.File == nil || c.File.Arch != s.Process.Arch || c.File.Windows != s.Host.Windows {
			return nil, &model.Problem{Failure: model.Unloadable, Cause: c.Flaw.Cause}
		}
		return &subject{binaries: []string{path}}, nil
	case isPath:
		return nil, model.Problemf(model.NotFound, "%s does not exist", path)
	}
	problem := model.Problemf(model.NotFound, "%q is neither a package that this Python has nor a file", name)
	problem.Advice = "Run cudapathfinder with the Python that the package is installed in: python -m cudapathfinder."
	return nil, problem
}

func locateModule(s *resolve.Session, name string) *subject {
	if s.Process.Python == nil || slices.Contains(strings.Split(name, "."), "") {
		return nil
	}
	relative := strings.ReplaceAll(name, ".", "/")
	var namespace *subject
	for _, site := range s.Process.Python.Path {
		if site = s.Host.Clean(site); !s.Host.IsAbs(site) {
			continue
		}
		path := s.Host.Join(site, relative)
		found, files := &subject{modules: []string{name}}, moduleFiles(s, path)
		switch {
		case len(moduleFiles(s, s.Host.Join(path, "__init__"))) > 0:
			found.addFolder(s, site, relative)
			return found
		case len(files) > 0:
			for _, file := range files {
				found.addFile(s, file)
			}
			found.addOwners(s, site, relative+".")
			return found
		case s.Host.IsDir(path): // Python takes these only where it finds nothing better.
			if namespace == nil {
				namespace = found
			}
			namespace.addFolder(s, site, relative)
		}
	}
	return namespace
}

// moduleFiles returns the files that Python would import for a path with no extension.
func moduleFiles(s *resolve.Session, path string) (files []string) {
	dir, stem := s.Host.Dir(path), s.Host.Base(path)+"."
	names, _ := s.Host.List(dir)
	for _, name := range names {
		if strings.HasPrefix(name, stem) && (name == stem+"py" || isBinary(s, name)) {
			files = append(files, s.Host.Join(dir, name))
		}
	}
	return files
}

func locateDistribution(s *resolve.Session, name string) *subject {
	for _, d := range s.Layout.Distributions(nil) {
		if d.Name() == layout.NormalizeName(name) {
			found := &subject{modules: modulesOf(s, d)}
			found.addDistribution(s, d)
			return found
		}
	}
	return nil
}

// modulesOf returns the outermost packages and modules that a distribution installs.
func modulesOf(s *resolve.Session, d *layout.Distribution) (modules []string) {
	var paths []string
	for _, entry := range s.Layout.Record(d) {
		if dir, ok := strings.CutSuffix(entry.Path, "/__init__.py"); ok {
			paths = append(paths, dir)
		} else if stem, _, _ := strings.Cut(entry.Path, "."); strings.HasSuffix(entry.Path, ".py") || isBinary(s, entry.Path) && !strings.Contains(entry.Path, ".libs/") {
			paths = append(paths, stem)
		}
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		name := strings.ReplaceAll(path, "/", ".")
		if name != "" && !slices.ContainsFunc(modules, func(outer string) bool { return strings.HasPrefix(name, outer+".") }) {
			modules = append(modules, name)
		}
	}
	return modules
}

func (found *subject) addFolder(s *resolve.Session, site, relative string) {
	found.walk(s, s.Host.Join(site, relative), 0)
	found.addOwners(s, site, relative+"/")
}

// addOwners adds the distributions of a site that installed a file whose path starts so.
func (found *subject) addOwners(s *resolve.Session, site, prefix string) {
	for _, d := range s.Layout.Distributions(nil) {
		if d.Site == site && slices.ContainsFunc(s.Layout.Record(d), func(entry layout.Recorded) bool { return strings.HasPrefix(entry.Path, prefix) }) {
			found.addDistribution(s, d)
		}
	}
}

func (found *subject) addDistribution(s *resolve.Session, d *layout.Distribution) {
	found.distributions = append(found.distributions, d)
	for _, entry := range s.Layout.Record(d) {
		found.addFile(s, s.Host.Join(d.Site, entry.Path))
	}
}

func (found *subject) walk(s *resolve.Session, dir string, depth int) {
	names, _ := s.Host.List(dir)
	for _, name := range slices.Sorted(slices.Values(names)) {
		if found.walked++; found.walked > maxFiles {
			return
		}
		if path := s.Host.Join(dir, name); !found.addFile(s, path) && depth < maxDepth && name != "__pycache__" && s.Host.IsDir(path) {
			found.walk(s, path, depth+1)
		}
	}
}

// addFile keeps a file if it is of a kind that may tell something.
func (found *subject) addFile(s *resolve.Session, path string) bool {
	switch {
	case isBinary(s, s.Host.Base(path)):
		found.binaries = append(found.binaries, path)
	case strings.HasSuffix(path, ".py"):
		found.scripts = append(found.scripts, path)
	default:
		return false
	}
	return true
}

func isBinary(s *resolve.Session, name string) bool {
	_, ok := catalog.Split(name, s.Host.Windows)
	return ok || s.Host.Windows && strings.HasSuffix(strings.ToLower(name), ".pyd")
}
