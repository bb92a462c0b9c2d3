package fix

import (
	"maps"
	"slices"

	"cudapathfinder/finder/internal/model"
)

// state is an environment, as the doctor found it.
type state struct {
	// folder is a copy's, or the environment's own.
	folder string
	// asked is the checkup of what the user asked about. whole is that of all the packages, which may be the same one.
	asked, whole *Checkup
	// chain has the candidates that led to it.
	chain []Candidate
}

// outcome is the verdict on a candidate.
type outcome int

const (
	// cures: a problem is gone, and nothing is worse.
	cures outcome = iota
	// uncovers: a problem has given way to another, of a package that failed already.
	uncovers
	fails
)

// judge compares a state with an earlier one. If that fails, it says why.
func judge(before, after *state) (outcome, model.Reason) {
	for _, pair := range [][2]*Checkup{{before.asked, after.asked}, {before.whole, after.whole}} {
		if harm := harmBetween(pair[0], pair[1]); harm != nil {
			return fails, harm
		}
	}
	lost, gained := missingFrom(after.asked, before.asked), missingFrom(before.asked, after.asked)
	switch {
	case len(lost) == 0:
		return fails, model.Say("It cures nothing")
	case len(gained) > 0:
		return uncovers, model.Say("It leaves another problem: %s", gained[0].Text)
	}
	return cures, nil
}

// missingFrom returns the problems of one checkup that another hasn't.
func missingFrom(other, c *Checkup) []Problem {
	return slices.DeleteFunc(slices.Clone(c.Problems), func(p Problem) bool {
		return slices.ContainsFunc(other.Problems, func(known Problem) bool { return known.Text == p.Text })
	})
}

// harmBetween returns the first thing that is worse than it was, or nil.
func harmBetween(before, after *Checkup) model.Reason {
	for _, p := range after.Problems {
		if !before.accountsFor(p) {
			return model.Say("It would make a new problem: %s", p.Text)
		}
	}
	for _, module := range slices.Sorted(maps.Keys(before.Imports)) {
		if imports, wasTried := after.Imports[module]; !wasTried {
			return model.Say("It would leave %s with no CUDA", module)
		} else if before.Imports[module] && !imports {
			return model.Say("It would break the import of %s", module)
		}
	}
	for _, name := range after.Hung {
		if !slices.Contains(before.Hung, name) {
			return model.Say("The import of %s would not end in time", name)
		}
	}
	for _, names := range slices.Sorted(maps.Keys(after.Broken)) {
		if before.Broken[names] == "" {
			return model.Say("It would break a requirement: %s", after.Broken[names])
		}
	}
	if after.CommandFailed && !before.CommandFailed {
		return model.Say("The command would fail")
	}
	return nil
}

// accountsFor reports whether a later problem is no new harm: all its packages had some problem already. One that names
// none must be the same, unless it is that of a command which was failing.
func (c *Checkup) accountsFor(later Problem) bool {
	isSound := func(name string) bool {
		return !slices.ContainsFunc(c.Problems, func(p Problem) bool { return slices.Contains(p.Packages, name) })
	}
	if len(later.Packages) > 0 {
		return !slices.ContainsFunc(later.Packages, isSound) || c.CommandFailed
	}
	return c.CommandFailed || slices.ContainsFunc(c.Problems, func(p Problem) bool { return p.Text == later.Text })
}
