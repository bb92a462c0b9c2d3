package pydist

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/version"
)

// maxSmallFile bounds a file such as INSTALLER or top_level.txt.
const maxSmallFile = 1 << 20

// Distribution is an installed wheel or egg. Its files are read on demand, and remembered, so the
// caller must not change a slice that it gets.
type Distribution struct {
	// Site is the folder that it is installed in, and Dir is the name of its dist-info or egg-info.
	Site, Dir string
	Version   version.Version

	env    *Environment
	name   string // as Dir spells it
	normal string // or "", until Name is called
	known  *details
}

// details is kept apart from Distribution, since most distributions of a site are never asked about.
type details struct {
	record       lazy[[]Entry]
	headers      lazy[[]header]
	requirements lazy[[]Requirement]
	extras       lazy[[]string]
	project      lazy[string]
	sources      lazy[[]string]
	files        lazy[[]string]
	modules      lazy[[]string]
	installer    lazy[string]
	topLevel     lazy[[]string]
}

// lazy is a value that is computed at most once.
type lazy[T any] struct {
	value T
	done  bool
}

func (l *lazy[T]) get(compute func() T) T {
	if !l.done {
		l.value = compute()
		l.done = true
	}
	return l.value
}

func (d *Distribution) details() *details {
	if d.known == nil {
		d.known = &details{}
	}
	return d.known
}

// splitDirName reads "name-1.0.dist-info", "name-1.0-py3.9.egg-info" or "name.egg-info".
func splitDirName(dir string) (name string, v version.Version) {
	if dir == "" || !isAlphanumeric(dir[0]) { // An interrupted pip leaves "~orch-2.5.1.dist-info".
		return "", ""
	}
	if stem, ok := strings.CutSuffix(dir, ".dist-info"); ok {
		at := strings.LastIndexByte(stem, '-')
		return stem[:max(at, 0)], version.Version(stem[at+1:])
	}
	if stem, ok := strings.CutSuffix(dir, ".egg-info"); ok {
		name, stem, _ = strings.Cut(stem, "-")
		stem, _, _ = strings.Cut(stem, "-")
		return name, version.Version(stem)
	}
	return "", ""
}

// Name returns the normalized name.
func (d *Distribution) Name() string {
	if d.normal == "" {
		d.normal = NormalizeName(d.name)
	}
	return d.normal
}

// NameHasPrefix reports whether Name starts with a normalized prefix. It allocates nothing.
func (d *Distribution) NameHasPrefix(prefix string) bool {
	matched, _ := matchName(d.name, prefix)
	return matched == len(prefix)
}

// Pin returns the requirement for exactly this release.
func (d *Distribution) Pin() string {
	if d.Version == "" {
		return d.Name()
	}
	return d.Name() + "==" + string(d.Version)
}

// Installer returns the tool that installed the distribution, such as "pip", "uv" or "conda", or "".
func (d *Distribution) Installer() string {
	return d.details().installer.get(func() string {
		line, _, _ := strings.Cut(d.text("INSTALLER"), "\n")
		return strings.TrimSpace(line)
	})
}

// IsRequested reports whether an installer marked the distribution as asked for by name.
func (d *Distribution) IsRequested() bool { return d.env.host.Exists(d.path("REQUESTED")) }

func (d *Distribution) isEgg() bool { return strings.HasSuffix(d.Dir, ".egg-info") }

// path returns the path of one of the distribution's own files, such as RECORD.
func (d *Distribution) path(file string) string { return d.env.host.Join(d.Site, d.Dir+"/"+file) }

func (d *Distribution) text(file string) string { return d.env.host.Text(d.path(file), maxSmallFile) }

// topLevel returns the import names that setuptools noted. Other build tools note none.
func (d *Distribution) topLevel() []string {
	return d.details().topLevel.get(func() []string { return strings.Fields(d.text("top_level.txt")) })
}

// Requirements returns every requirement, whatever its marker. An invalid one is left out.
func (d *Distribution) Requirements() []Requirement {
	return d.details().requirements.get(func() []Requirement {
		lines := d.headerValues("Requires-Dist")
		if len(lines) == 0 && d.isEgg() {
			lines = parseEggRequires(d.text("requires.txt"))
		}
		requirements := make([]Requirement, 0, len(lines))
		for _, line := range lines {
			r, err := ParseRequirement(line)
			if err == nil {
				requirements = append(requirements, r)
			}
		}
		return requirements
	})
}

// Requires returns the requirements that apply on a platform, with no extra or with any of these.
func (d *Distribution) Requires(p Platform, extras ...string) (applying []Requirement) {
	for _, r := range d.Requirements() {
		if r.AppliesTo(p, "") || slices.ContainsFunc(extras, func(extra string) bool { return r.AppliesTo(p, extra) }) {
			applying = append(applying, r)
		}
	}
	return applying
}

// Release returns the distribution as a reason names it.
func (d *Distribution) Release() model.Release {
	return model.Release{Name: d.Name(), Version: d.Version}
}

// AddedBy returns the requirements that apply on a platform only with an extra.
func (d *Distribution) AddedBy(p Platform, extra string) []Requirement {
	return slices.DeleteFunc(d.Requires(p, extra), func(r Requirement) bool { return r.AppliesTo(p, "") })
}

// Extras returns the normalized names of the extras on offer.
func (d *Distribution) Extras() []string {
	return d.details().extras.get(func() (extras []string) {
		for _, value := range d.headerValues("Provides-Extra") {
			if extra := NormalizeName(value); extra != "" && !slices.Contains(extras, extra) {
				extras = append(extras, extra)
			}
		}
		return extras
	})
}

// FromIndex reports whether an installer can fetch this release again by its name and version. That is not
// so after an install from a path or a URL, or for a build such as 2.6.0+cu124.
func (d *Distribution) FromIndex() bool {
	hasURL := d.env.host.Exists(d.path("direct_url.json"))
	return !hasURL && !d.isEgg() && d.Version.Valid() && !strings.Contains(string(d.Version), "+")
}
