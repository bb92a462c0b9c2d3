package resolve

import (
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
)

// constraints are what holds for every goal of one request.
type constraints struct {
	request model.Request
	// major binds every pick. Where its number is zero, the solver tries preferred first, and keeps to allowed.
	major, preferred model.Major
	allowed          []int
	// beside is searched before all else.
	beside []*layout.Install
	// refused are the copies that the loader has turned down in this call.
	refused []model.LoaderRefused
	// callingModule is the file that made the call, or empty.
	callingModule string
	preferSystem  bool
	// caller may be nil. callersMajor is set once the search has given up on that major.
	caller       *inventory.Caller
	callersMajor int
}

func (r *Resolver) constraintsOf(request model.Request, orders []order) (constraints, *model.Problem) {
	c := constraints{request: request, refused: r.settings.Refused, beside: r.besideInstalls(), caller: r.inv.CallerOf(request.Binaries, r.settings.Caller)}
	c.callingModule, c.preferSystem = r.settings.Caller, r.settings.PreferSystem
	clues := MajorClues{caller: c.caller, knowsCaller: true}
	for _, g := range goalsOf(orders, asked, linked, delayed) {
		clues.Wanted = append(clues.Wanted, g.Target)
		if g.role != delayed { // A DLL may delay-load the libraries of two majors, and use whichever is there.
			clues.Implied = append(clues.Implied, r.impliedBy(g))
		}
	}
	major, _, problem := r.ChooseMajor(clues)
	return c.under(major), problem
}

func (r *Resolver) impliedBy(g *goal) model.Major {
	if g.neededBy == nil {
		return model.Major{Number: g.ID.CUDA(), By: model.ByFileName, Subject: g.Name}
	}
	return model.Major{Number: g.ID.CUDA(), By: model.ByBinary, Subject: r.inv.Host.Base(g.neededBy.Path), Link: g.Name}
}

// under makes a major binding, unless it is only that of a loaded library: libraries and tools of several
// majors can share a process. What is compiled for the process must be of the major that it runs.
func (c constraints) under(major model.Major) constraints {
	c.major, c.preferred = major, model.Major{}
	if major.By == model.ByLoaded && (c.request.Kind == model.Library || c.request.Kind == model.Tool) {
		c.major, c.preferred = model.Major{}, major
	}
	return c
}

func (r *Resolver) withoutCallersMajor(c constraints) constraints {
	c.callersMajor = c.major.Number
	major, _, _ := r.ChooseMajor(MajorClues{knowsCaller: true}) // What could conflict did so the first time.
	return c.under(major)
}
