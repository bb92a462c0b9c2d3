package needs

import (
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/resolve"
)

// toolkitWheel is NVIDIA's package that has an extra for each component.
const toolkitWheel = "cuda-toolkit"

// requirement is a line of Requires-Dist.
type requirement struct {
	name   string
	extras []string
	// version is the first number that it mentions, or zero.
	version int
	// optional says that only an extra asks for it.
	optional bool
}

func requirementsOf(s *resolve.Session, d *layout.Distribution) (requirements []requirement) {
	const maxMetadata = 4 << 20
	headers, _, _ := strings.Cut(s.Layout.Metadata(d, "METADATA", maxMetadata), "\n\n")
	for line := range strings.Lines(headers) {
		if key, value, _ := strings.Cut(line, ":"); strings.EqualFold(key, "Requires-Dist") {
			requirements = append(requirements, parseRequirement(value))
		}
	}
	return requirements
}

func parseRequirement(text string) requirement {
	text, marker, _ := strings.Cut(strings.Join(strings.Fields(text), ""), ";")
	end := strings.IndexAny(text+"[", "[(<>=!~@")
	r, rest := requirement{name: layout.NormalizeName(text[:end]), optional: strings.Contains(marker, "extra")}, text[end:]
	if extras, ok := strings.CutPrefix(rest, "["); ok {
		extras, rest, _ = strings.Cut(extras, "]")
		r.extras = strings.Split(extras, ",")
	}
	for bound := range strings.SplitSeq(strings.Trim(rest, "()"), ",") {
		if r.version == 0 && !strings.HasPrefix(bound, "<") && !strings.HasPrefix(bound, "!") {
			r.version = layout.LeadingNumber(strings.TrimLeft(bound, ">=~"))
		}
	}
	return r
}

// requiredClues returns the libraries of the wheels that a distribution asks for, under any extra.
func requiredClues(s *resolve.Session, d *layout.Distribution) (clues []clue) {
	add := func(library *catalog.Library, major int) {
		if library != nil && library.Stems.On(s.Host.Windows) != "" {
			clues = append(clues, clue{library: library, major: major, evidence: model.Required, by: s.Host.Join(d.Site, d.Dir+"/METADATA")})
		}
	}
	for _, r := range requirementsOf(s, d) {
		if r.name == toolkitWheel {
			for _, extra := range r.extras {
				add(catalog.LibraryNamed(extra), r.version)
			}
		} else if library := libraryOfWheel(s, r.name); library != nil {
			add(library, r.major(library.Package))
		}
	}
	return clues
}

// libraryOfWheel returns the library that stands for a wheel: its first, unless only a later one is
// installed, as after a change of name.
func libraryOfWheel(s *resolve.Session, name string) (first *catalog.Library) {
	for i := range catalog.Libraries {
		library := &catalog.Libraries[i]
		if name == "" || library.Package == nil || !layout.IsWheelOf(name, library.Package) {
			continue
		}
		if s.IsPresent(model.Library, library.Name) {
			return library
		}
		if first == nil {
			first = library
		}
	}
	return first
}

func (r requirement) major(p *catalog.Package) int {
	const firstWithoutSuffix = 13
	switch _, suffix := layout.SplitMajor(r.name); {
	case suffix != 0 || r.name != p.Wheel13:
		return suffix
	case p.FollowsCUDA:
		return max(r.version, firstWithoutSuffix)
	}
	return firstWithoutSuffix
}

// dependencies returns the installed packages that a subject can't do without, less those in seen.
func dependencies(s *resolve.Session, of *subject, seen map[string]bool) (subjects []*subject) {
	for _, d := range of.distributions {
		for _, r := range requirementsOf(s, d) {
			if r.optional || seen[r.name] {
				continue
			}
			seen[r.name] = true
			if found := locateDistribution(s, r.name); found != nil {
				subjects = append(subjects, found)
			}
		}
	}
	return subjects
}
