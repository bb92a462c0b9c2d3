package needs

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/ldso"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/session"
)

// Outcome is what would become of one of a package's binaries.
type Outcome struct {
	Binary *inventory.Binary
	// Load is what the loader would make of it, after a preload if it needs one. It is nil if only a plan was asked for.
	Load *inventory.Load
	// Frameworks are the other distributions whose libraries it links, outside the catalog.
	Frameworks []*pydist.Distribution

	// found are the CUDA libraries that it would get, and lacks its trouble with the others.
	found []model.Found
	lacks []lack
	// faults are the loader's refusals that are not about CUDA's libraries, the driver's aside.
	faults []inventory.Fault
}

// lack is a problem that is listed under one of CUDA's components.
type lack struct {
	component string
	problem   *model.Problem
}

func (r *reading) judgeBinaries() {
	for _, b := range r.usage.Binaries {
		o := &Outcome{Binary: b}
		if r.onlyPlans {
			r.plan(o)
		} else if o.Frameworks = r.frameworksOf(b); !r.judgeAsSeen(o) {
			r.judge(o)
		}
		r.outcomes = append(r.outcomes, o)
	}
}

// judge asks what the loader would do by itself, and then, if that is not enough or we preload for the package
// anyway, what it would do after our plan.
func (r *reading) judge(o *Outcome) {
	before := r.beforeLoading(o)
	o.Load = r.inv.WouldLoad(o.Binary.Path, before)
	refused, others := r.aboutCUDA(o.Load)
	if len(refused) == 0 && r.preloader.Loading != model.ByPreload {
		o.found, o.faults = r.copiesInClosure(o), others
		return
	}
	if !r.plan(o) {
		if len(refused) == 0 { // Our checks are stricter than the loader, which has the last word.
			o.found, o.lacks, o.faults = r.copiesInClosure(o), nil, nil
		}
		o.faults = append(o.faults, others...)
		return
	}
	o.Load = r.inv.WouldLoad(o.Binary.Path, r.withPlanned(before, o.found))
	o.faults = o.Load.Faults
	if r.preloader.Loading != model.ByPreload || r.preloader.IsUncalled {
		for _, fault := range refused {
			r.addUnreached(o, fault)
		}
	}
}

// plan finds the copies that preload_for would load for a binary, and reports whether a set passes.
func (r *reading) plan(o *Outcome) bool {
	resolver := r.session.Resolver
	// A binary whose links tell a major keeps that, so that a conflict is put down to the binary.
	if !r.usage.Package.IsFile && o.Binary.LinkedMajors() == nil {
		resolver = resolver.WithMajor(r.major)
	}
	plan, _, problem := resolver.Resolve(model.Request{Binaries: []string{o.Binary.Path}})
	if problem == nil {
		o.found = slices.Concat(plan.Found, plan.LeftToLoader)
		return true
	}
	for _, each := range problem.All() {
		alone := *each
		alone.More = nil
		r.addLack(o, each.Asked.Component, &alone)
	}
	return false
}

// addLack lists a problem under a component if that is wanted, and otherwise under the first that the binary wants.
func (r *reading) addLack(o *Outcome, component string, problem *model.Problem) {
	var wanted []string
	for _, w := range r.usage.Wants {
		if w.Binary == o.Binary && w.Evidence.AtLoad() {
			wanted = append(wanted, w.Target.Component)
		}
	}
	if wanted == nil { // The package bundles the library, or one of the system's links it.
		o.faults = append(o.faults, inventory.Fault{Problem: problem, Library: component})
		return
	}
	o.lacks = append(o.lacks, lack{wanted[max(slices.Index(wanted, component), 0)], problem})
}

// aboutCUDA parts the faults that a preload might cure from the rest.
func (r *reading) aboutCUDA(load *inventory.Load) (cuda, others []inventory.Fault) {
	for _, fault := range load.Faults {
		undefined, _ := fault.Reason.(model.UndefinedSymbols)
		if t := r.inv.FileTarget(fault.Library); !t.IsForeign() && !t.Driver || slices.ContainsFunc(undefined.Symbols, isOfLibrary) {
			cuda = append(cuda, fault)
		} else {
			others = append(others, fault)
		}
	}
	return cuda, others
}

func isOfLibrary(symbol string) bool {
	library := catalog.OwnerOf(symbol)
	return library != nil && !library.Driver
}

// copiesInClosure returns the CUDA libraries in a binary's closure.
func (r *reading) copiesInClosure(o *Outcome) (found []model.Found) {
	for _, object := range o.Load.Closure.Objects {
		if t := r.inv.FileTarget(r.inv.Host.Base(object.Path)); !t.IsForeign() && !t.ID.Part {
			found = append(found, *r.copyAt(object.Path, t))
		}
	}
	return found
}

// copyAt describes the file that the loader has taken, or would take, for a library.
func (r *reading) copyAt(path string, t inventory.Target) *model.Found {
	found := r.inv.Files.Found(model.Library, t.Component, r.inv.Files.Inspect(r.inv.Tidy(path)))
	return &found
}

func (r *reading) withPlanned(before inventory.Before, planned []model.Found) inventory.Before {
	preloaded := ldso.Preloaded{}
	for _, found := range planned {
		preloaded[r.inv.Host.Fold(found.SOName)] = found.Path
		before.Global = append(before.Global, found.Path)
	}
	preloaded.Add(before.Preloaded)
	before.Preloaded = preloaded
	return before
}

// addUnreached records a fault that our plan would cure, for a package that we don't preload for.
func (r *reading) addUnreached(o *Outcome, fault inventory.Fault) {
	if fault.Library == "" {
		for _, link := range o.Binary.Links {
			if link.Kind == inventory.Undeclared && !link.Target.Driver {
				r.addLack(o, link.Target.Component, r.unreached(link.From.Path, link.Target, nil))
			}
		}
		return
	}
	t, neededBy, instead := r.inv.FileTarget(fault.Library), o.Binary.Path, fault.Problem
	if missing, isMissing := fault.Reason.(model.Missing); isMissing {
		neededBy, instead = missing.NeededBy, nil
	}
	r.addLack(o, t.Component, r.unreached(neededBy, t, instead))
}

// unreached returns the problem of a library that the loader doesn't give. Instead is the trouble with the copy
// that it takes, or nil. A wheel's copy is for an installer to mend, and any other only stands in the way.
func (r *reading) unreached(neededBy string, t inventory.Target, instead *model.Problem) *model.Problem {
	miss := model.Unreached{NeededBy: neededBy, Name: t.Name}
	if instead != nil {
		miss.Instead = instead.Reason
	}
	problem := OutOfReach(r.session, r.major, miss)
	symbols, lacksSymbols := miss.Instead.(model.MissingSymbols)
	if model.IsOutOfReach(problem.Reason) && lacksSymbols && r.inv.Sites.IsWheelFile(symbols.Library.Path, t.Package()) {
		return instead
	}
	return problem
}

// OutOfReach returns why the loader missed a CUDA library: it is absent, or else it lies where the loader doesn't look.
// The major, which may be zero, is that of whoever wants it.
func OutOfReach(s *session.Session, major int, miss model.Unreached) *model.Problem {
	resolver := s.Resolver
	if major != 0 && s.Inventory.FileTarget(miss.Name).ID.Serves(major) {
		resolver = resolver.WithMajor(major)
	}
	found, problem := resolver.Find(model.Library, miss.Name)
	if problem != nil {
		return problem
	}
	miss.Path = found.Path
	return model.Fail(model.NotFound, miss)
}
