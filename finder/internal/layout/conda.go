package layout

import (
	"cmp"
	"strings"

	"cudapathfinder/finder/internal/model"
)

// condaPrefixes puts the running interpreter's environment before the activated one, which may be
// another.
func (l *Layout) condaPrefixes(Want) []*Install {
	return l.remember("conda", func() (installs []*Install) {
		own := func(via, prefix string) {
			switch prefix = l.host.Clean(prefix); {
			case l.host.IsAbs(prefix) && l.IsConda(prefix):
				installs = append(installs, l.prefixInstall(model.Conda, via, prefix))
			case prefix != "":
				installs = append(installs, skipped(via, prefix, "not a conda environment"))
			}
		}
		if python := l.process.Python; python != nil {
			own("sys.prefix", python.Prefix)
			if python.BasePrefix != python.Prefix {
				own("sys.base_prefix", python.BasePrefix)
			}
		}
		return append(installs, l.fromVariable("CONDA_PREFIX", func(via, prefix string) *Install {
			return l.prefixInstall(model.Conda, via, prefix)
		})...)
	})
}

// IsConda reports whether a prefix is a conda environment.
func (l *Layout) IsConda(prefix string) bool {
	return l.host.IsDir(l.host.Join(prefix, "conda-meta"))
}

// condaLibrary returns the folder that is the real prefix of a conda environment on Windows.
func (l *Layout) condaLibrary(prefix string) []string {
	if !l.host.Windows {
		return nil
	}
	return l.host.Expand(prefix, "Library")
}

// condaPrefixOf returns the conda environment that a root is the prefix of, or "".
func (l *Layout) condaPrefixOf(root string) string {
	if prefix, ok := l.host.CutSuffix(root, "Library"); ok && l.host.Windows {
		root = prefix
	}
	if l.IsConda(root) {
		return root
	}
	return ""
}

// condaRelease reads versions from the names in conda-meta: NAME-VERSION-BUILD.json.
func (l *Layout) condaRelease(prefix string) release {
	names, _ := l.host.List(l.host.Join(prefix, "conda-meta"))
	versions := map[string]string{}
	for _, name := range names {
		if fields := strings.Split(name, "-"); len(fields) >= 3 && strings.HasSuffix(name, ".json") {
			// Headers come in packages such as cuda-cccl_linux-64, which may be installed alone.
			name, _, _ := strings.Cut(strings.Join(fields[:len(fields)-2], "-"), "_linux-")
			versions[name] = fields[len(fields)-2]
		}
	}
	return release{cuda: majorOf(cmp.Or(versions["cuda-version"], versions["cudatoolkit"])), versions: versions, conda: true}
}
