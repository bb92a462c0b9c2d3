package needs

import (
	"cmp"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/lists"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/wants"
)

// answer is what one library would be answered with: a copy, or else a problem.
type answer struct {
	// want is the one with the strongest evidence.
	want    wants.Want
	found   *model.Found
	problem *model.Problem
	// affected are the binaries that can't be loaded for that problem.
	affected []string
}

// needs returns a need for each library that the usage wants.
func (r *reading) needs() (needs []model.Need) {
	var libraries []*catalog.Library
	answers := map[*catalog.Library]answer{}
	for _, w := range r.usage.Wants {
		if library := w.Target.ID.Library; !slices.Contains(libraries, library) {
			libraries, answers[library] = append(libraries, library), r.heldToMajor(r.heldToMinimum(r.answerFor(library)))
		}
	}
	gets := func(library *catalog.Library) bool {
		a := answers[library]
		return a.found != nil || a.want.Evidence.AtLoad()
	}
	for _, library := range libraries {
		needs = append(needs, r.needOf(answers[library], r.usage.SeemsOptional(library, r.major, gets)))
	}
	return needs
}

func (r *reading) needOf(a answer, isOptional bool) model.Need {
	t := a.want.Target
	need := model.Need{Name: t.Component, File: t.FileName, Driver: t.Driver, Optional: isOptional, By: a.want.By, Found: a.found, Problem: a.problem}
	for _, w := range r.byStrength(t.ID.Library) {
		need.Evidence = slices.Compact(append(need.Evidence, w.Evidence))
	}
	switch {
	case a.problem == nil:
		if r.isUnaccountedFor(a) {
			miss := model.Unreached{NeededBy: a.want.By, Name: a.found.SOName, Path: a.found.Path}
			r.doubt(model.ReachesItsOwnWay, need.Name, model.Fail(model.NotFound, miss), "")
		}
	case need.IsUnmet() || need.Driver:
	case need.AtLoad():
		r.doubt(model.SeemsOptional, need.Name, a.problem, a.affected...)
	case a.want.Evidence == model.Required:
		r.doubt(model.UnderExtra, need.Name, a.problem, "")
	default:
		r.doubt(model.OnlyNamed, need.Name, a.problem, "")
	}
	return need
}

func (r *reading) doubt(guess model.Guess, name string, problem *model.Problem, binaries ...string) {
	for _, binary := range binaries {
		if !r.HasLoaded(binary) {
			r.doubts = append(r.doubts, model.Doubt{Guess: guess, Name: name, Binary: binary, Problem: problem})
		}
	}
}

// byStrength returns a library's wants, the strongest first. A whole file name is stronger than a bare one.
func (r *reading) byStrength(library *catalog.Library) []wants.Want {
	strength := []model.Evidence{model.Linked, model.Called, model.Named, model.Required}
	return slices.SortedStableFunc(slices.Values(r.usage.For(library)), func(a, b wants.Want) int {
		return cmp.Or(slices.Index(strength, a.Evidence)-slices.Index(strength, b.Evidence), len(b.Target.FileName)-len(a.Target.FileName))
	})
}

// answerFor goes by the outcomes of the binaries that link or call a library, and failing those by a search.
func (r *reading) answerFor(library *catalog.Library) answer {
	all := r.byStrength(library)
	a := answer{want: all[0]}
	for _, o := range r.outcomes {
		for _, each := range o.lacks {
			if each.component == library.Name && !r.isExcused(each.problem, o.Binary.Path) {
				a.problem, a.affected = cmp.Or(a.problem, each.problem), lists.AppendNew(a.affected, o.Binary.Path)
			}
		}
		if at := slices.IndexFunc(o.found, func(found model.Found) bool { return found.Name == library.Name }); at >= 0 && a.found == nil {
			a.found = &o.found[at]
		}
	}
	if a.problem != nil {
		return answer{a.want, nil, a.problem, a.affected}
	}
	if a.found != nil && (a.want.Evidence.AtLoad() || a.want.Target.Matches(a.found.SOName)) {
		return a
	}
	return r.firstOpened(all)
}

// isExcused turns a library that is only out of the loader's reach into a doubt, if something may load it first.
func (r *reading) isExcused(problem *model.Problem, binary string) bool {
	unreached, isUnreached := problem.Reason.(model.Unreached)
	t, _ := r.inv.LookUp(model.Library, unreached.Name)
	if !isUnreached || !r.mayBeLoadedFirst(t) {
		return false
	}
	r.doubt(model.LoadedByOwnCode, t.Component, problem, binary)
	return true
}

// firstOpened tries each of the names that have the strongest evidence, since a package may try several.
// It returns the first that is found, or else the first.
func (r *reading) firstOpened(all []wants.Want) answer {
	first, tried := r.opened(all[0]), []string{all[0].Target.Name}
	for _, w := range all[1:] {
		if first.found == nil && w.Evidence == all[0].Evidence && !slices.Contains(tried, w.Target.Name) {
			if other := r.opened(w); other.found != nil {
				return other
			}
			tried = append(tried, w.Target.Name)
		}
	}
	return first
}

// opened returns what a want gets that no load has answered. Only a whole file name in a binary is put to the
// loader. For anything else, there is no telling how the package looks for it.
func (r *reading) opened(w wants.Want) answer {
	a := answer{want: w, found: r.importedCopy(w.Target)}
	if a.found != nil {
		return a
	}
	a.found, a.problem = r.session.Resolver.WithMajor(r.major).Find(model.Library, w.Target.Name)
	isLoaders := w.Evidence == model.Named && w.Binary != nil && w.Target.FileName != "" && !w.Target.Driver
	if !isLoaders || r.preloader.Loading == model.ByPreload && !r.preloader.IsUncalled {
		return a
	}
	var flaw *model.Problem
	switch c := r.inv.LoadersCopy(w.Target.FileName, w.RunPath); {
	case c == nil:
	case c.Flaw != nil:
		flaw = c.Flaw
	case a.problem != nil && isOfOtherMajor(c, r.major): // As when another major's wheel has overwritten it.
		return a
	default:
		return answer{want: w, found: r.copyAt(c.Path, w.Target)}
	}
	if problem := r.unreached(w.By, w.Target, flaw); !r.isExcused(problem, "") {
		return answer{want: w, problem: problem}
	}
	return a
}

func isOfOtherMajor(c *inventory.Candidate, major int) bool {
	return c.CUDA != 0 && major != 0 && c.CUDA != major
}

// isUnaccountedFor holds for a library that a package with binaries requires, where no name, run path or trial shows how
// they come by it. A Rust extension makes up NVRTC's name as it runs, and the loader then misses the wheel.
func (r *reading) isUnaccountedFor(a answer) bool {
	if !a.want.IsCertainRequirement() || r.onlyPlans || len(r.outcomes) == 0 || r.isActivated(r.usage.Package) || r.importedCopy(a.want.Target) != nil {
		return false
	}
	reachesIt := func(m *inventory.Member) bool { return r.inv.LoadersCopy(a.found.SOName, m.RunPath) != nil }
	bringsIt := func(found model.Found) bool { return found.Name == a.found.Name }
	return !slices.ContainsFunc(r.outcomes, func(o *Outcome) bool {
		return slices.ContainsFunc(o.found, bringsIt) || slices.ContainsFunc(o.Binary.Members, reachesIt)
	}) && !r.isBroughtByNeighbour(a.want.Target)
}

// isIsolatedFrom reports whether the package would miss a library even once that is installed.
func (r *reading) isIsolatedFrom(component string) bool {
	isFilledByInstaller := func(dir string) bool {
		h := r.inv.Host
		return strings.Contains(dir, "/"+catalog.WheelNamespace+"/") || r.inv.Shapes.IsConda(h.Dir(h.WithoutDots(dir)))
	}
	return r.preloader.Loading == model.ByLoader && slices.ContainsFunc(r.usage.Wants, func(w wants.Want) bool {
		return w.Target.Component == component && w.Binary != nil && !w.Target.Driver && !w.RunPath.Unsure &&
			!slices.ContainsFunc(w.RunPath.Folders, isFilledByInstaller) && len(r.frameworksOf(w.Binary)) == 0
	})
}

func sortByCatalog(needs []model.Need) {
	place := func(need model.Need) int {
		return slices.IndexFunc(catalog.Libraries, func(library catalog.Library) bool { return library.Name == need.Name })
	}
	slices.SortFunc(needs, func(a, b model.Need) int { return place(a) - place(b) })
}
