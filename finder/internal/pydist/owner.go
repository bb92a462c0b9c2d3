package pydist

import (
	"slices"
	"strings"
)

// OwnerOf returns the distribution that installed a file, or nil. The path is absolute. Of several
// that list the file, as after a collision, the owner is the one that has its size right.
func (e *Environment) OwnerOf(path string) *Distribution {
	for spelling := range e.spellings(path) {
		if owner := e.recordedOwner(spelling); owner != nil {
			return owner
		}
		if owner := e.unrecordedOwner(spelling); owner != nil {
			return owner
		}
	}
	return nil
}

func (e *Environment) recordedOwner(path string) *Distribution {
	for _, place := range e.placesOf(path) {
		// A script in the environment's bin/ must not pay for a search of every RECORD.
		thorough := !place.outside || !e.isScript(path)
		if owner := e.ownerAt(place, thorough); owner != nil {
			return owner
		}
	}
	return nil
}

// ownerAt reads the RECORDs of the likely distributions, and the others' only as the last resort
// of a thorough search.
func (e *Environment) ownerAt(at place, thorough bool) *Distribution {
	if len(e.In(at.site)) == 0 {
		return nil
	}
	// Most packages have their distribution's name, which spares weighing every name of the site.
	if d := e.Named(topName(at.relative)); d != nil && d.Site == at.site && e.claimOf(d, at.path) == sizeRight {
		return d
	}
	likely, others := byLikelihood(e.In(at.site), at.relative)
	best, bestClaim := e.strongestClaim(likely, at.path)
	if bestClaim >= sizeUnknown || !thorough {
		return best
	}
	if at.outside {
		others = slices.DeleteFunc(others, (*Distribution).staysInSite)
	}
	e.sortByInstallTime(others, at.path)
	if other, otherClaim := e.strongestClaim(others, at.path); otherClaim > bestClaim {
		return other
	}
	return best
}

// WriterOf returns the one of some claimants that wrote a file, or nil if that can't be told. Of several, it is the
// only one that has the file's size right.
func (e *Environment) WriterOf(path string, claimants []*Distribution) *Distribution {
	if len(claimants) > 1 {
		claimants = slices.DeleteFunc(slices.Clone(claimants), func(d *Distribution) bool { return e.claimOf(d, path) != sizeRight })
	}
	if len(claimants) != 1 {
		return nil
	}
	return claimants[0]
}

// claim is how well a RECORD describes a file.
type claim int

const (
	notListed claim = iota
	sizeWrong
	sizeUnknown
	sizeRight
)

func (e *Environment) strongestClaim(distributions []*Distribution, path string) (best *Distribution, bestClaim claim) {
	for _, d := range distributions {
		if c := e.claimOf(d, path); c > bestClaim {
			best, bestClaim = d, c
		}
		if bestClaim == sizeRight {
			break
		}
	}
	return best, bestClaim
}

func (e *Environment) claimOf(d *Distribution, path string) claim {
	entry, ok := d.Lists(path)
	if !ok {
		return notListed
	}
	switch info, err := e.host.Stat(path); {
	case err != nil || entry.Size < 0:
		return sizeUnknown
	case entry.Size == info.Size:
		return sizeRight
	}
	return sizeWrong
}

func (e *Environment) isScript(path string) bool {
	if strings.HasSuffix(path, ".py") {
		return true
	}
	start, _ := e.host.Head(path, 2)
	return start == "#!"
}

// unrecordedOwner finds the owner of a file that is in no RECORD: the file is in an editable
// install's sources, or its distribution has no RECORD.
func (e *Environment) unrecordedOwner(path string) *Distribution {
	if owner := e.editableOwner(path); owner != nil {
		return owner
	}
	for _, place := range e.placesOf(path) {
		if place.outside || len(e.In(place.site)) == 0 {
			continue
		}
		likely, others := byLikelihood(e.In(place.site), place.relative)
		slices.SortFunc(others, compareDirs)
		for _, d := range slices.Concat(likely, others) {
			if !d.hasRecord() && slices.Contains(d.topNames(), topName(place.relative)) {
				return d
			}
		}
	}
	return nil
}

// topName returns "pkg" for "pkg/core.py", "pkg.libs/libz.so" and "pkg.abi3.so".
func topName(relative string) string { return relative[:strings.IndexAny(relative+"/", "/.")] }
