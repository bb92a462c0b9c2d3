package layout

import (
	"cmp"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
)

// Facts are what an install says about one of its files.
type Facts struct {
	// CUDA is the major that the file's wheel states, and Hint is what its surroundings suggest.
	CUDA, Hint int
	Version    string
	// Owner is the wheel that wrote it, if one is known to have.
	Owner *Distribution
}

// FactsOf returns what is said about a file where it lies, or else where it links to.
// The package is nil outside the catalog.
func (l *Layout) FactsOf(path string, p *catalog.Package) Facts {
	facts := l.factsAt(path, p)
	if facts.CUDA != 0 && facts.Version != "" {
		return facts
	}
	if real := l.host.Real(path); real != path {
		more := l.factsAt(real, p)
		if facts.Owner == nil && more.Owner != nil {
			return more
		}
		facts.CUDA, facts.Hint = cmp.Or(facts.CUDA, more.CUDA), cmp.Or(more.Hint, facts.Hint)
		facts.Version = cmp.Or(facts.Version, more.Version)
	}
	return facts
}

func (l *Layout) factsAt(path string, p *catalog.Package) Facts {
	if s := l.siteOf(path); s != nil {
		return l.wheelFacts(s, path, p)
	}
	if owner := l.ownerOf(path, p); owner != nil {
		return Facts{CUDA: owner.CUDA(), Version: owner.Version, Owner: owner}
	}
	facts := Facts{Hint: l.folderMajor(path)}
	if p == nil {
		return facts
	}
	if root, ok := l.rootOfFile(path); ok {
		r := l.releaseOf(root)
		facts.Version, facts.Hint = r.versionOf(p), cmp.Or(facts.Hint, l.hpcMajor(root))
		// People copy add-ons of any major into a toolkit. Conda's solver allows no such thing.
		if p.Toolkit != "" || facts.Version != "" {
			facts.Hint = cmp.Or(facts.Hint, r.cuda)
		}
	}
	if facts.Hint == 0 && p.Toolkit != "" {
		facts.Hint = l.HeaderVersion(l.host.Dir(path)) / 1000
	}
	return facts
}

func (l *Layout) wheelFacts(s *site, path string, p *catalog.Package) (facts Facts) {
	relative, _ := l.host.Relative(s.dir, path)
	facts.CUDA = pathCUDA(relative)
	if facts.Owner = l.ownerOf(path, p); facts.Owner != nil {
		facts.CUDA, facts.Version = cmp.Or(facts.CUDA, facts.Owner.CUDA()), facts.Owner.Version
	}
	switch {
	case facts.CUDA != 0:
	case strings.HasPrefix(relative, torchFolder):
		facts.Hint = l.runtimeMajor([]string{l.host.Dir(path)})
	case p != nil && p.Toolkit != "": // Bundlers drop dist-info. The runtime with the same layout tells.
		facts.Hint = l.runtimeMajor(l.wheelFolders(l.host.Expand(s.dir, wheelNamespace+"/cuda_runtime"), model.Library))
	}
	return facts
}

// ownerOf returns the wheel that wrote a file. Of several that claim it, that is the one that has
// its size right.
func (l *Layout) ownerOf(path string, p *catalog.Package) *Distribution {
	claims := l.claimsOn(path, p)
	if len(claims) > 1 {
		info, _ := l.host.Stat(path)
		claims = slices.DeleteFunc(claims, func(c claim) bool { return c.Size != info.Size })
	}
	if len(claims) != 1 {
		return nil
	}
	return claims[0].Distribution
}

// folderMajor reads a folder that is named for a major, as in libcutensor/12 or bin\12.9\x64.
func (l *Layout) folderMajor(path string) int {
	dir := l.host.Dir(path)
	if parent, ok := l.host.CutSuffix(dir, "x64"); ok {
		dir = parent
	}
	name := strings.TrimPrefix(l.host.Base(dir), "nvshmem_")
	if strings.Trim(name, "0123456789.") != "" {
		return 0
	}
	return majorOf(name)
}

// Installer returns the tool that manages the caller's environment.
func (l *Layout) Installer() model.Installer {
	prefix := cmp.Or(l.process.Getenv("VIRTUAL_ENV"), l.process.Getenv("CONDA_PREFIX"))
	if l.process.Python != nil {
		prefix = l.process.Python.Prefix
	}
	switch prefix = l.host.Clean(prefix); {
	case !l.host.IsAbs(prefix):
		return model.Pip
	case strings.Contains("\n"+l.host.Text(l.host.Join(prefix, "pyvenv.cfg"), 4096), "\nuv ="):
		return model.UV
	case l.IsConda(prefix):
		return model.CondaTool
	}
	return model.Pip
}
