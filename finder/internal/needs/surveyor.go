package needs

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/gpucode"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/session"
)

// Surveyor says what packages get as things stand, when nobody but they themselves preloads for them.
type Surveyor struct {
	session *session.Session
	// activated are the modules whose import sets off a preload of ours.
	activated []string
	// surveys has nil for a distribution that can't be surveyed, or is being.
	surveys map[*pydist.Distribution]*Survey
}

// NewSurveyor returns a surveyor, given the modules that are activated.
func NewSurveyor(s *session.Session, activated []string) *Surveyor {
	return &Surveyor{s, activated, map[*pydist.Distribution]*Survey{}}
}

// Explain is Named, with every cure, and with the package's GPU code.
func (sv *Surveyor) Explain(name, cwd string) (*Survey, *model.Problem) {
	s := sv.session
	judge := gpucode.New(s.Inventory, s.Inventory.GPUs())
	survey, problem := sv.Named(name, cwd)
	if problem != nil {
		return nil, problem
	}
	if reason := survey.Rivals(true); len(reason.Paths) > 0 {
		survey.Faults = append(survey.Faults, model.Fail(model.Conflict, reason))
	}
	survey.adviseEach(s)
	survey.Cure, survey.Sites = survey.cureFor(s, survey.Problems()...), Sites(s.Inventory)
	survey.GPUCode = judge.Describe(survey.GPUSubject())
	return survey, nil
}

// Named surveys a package, or a file that may be relative to cwd. It leaves the cures to its caller.
func (sv *Surveyor) Named(name, cwd string) (*Survey, *model.Problem) {
	found, problem := sv.session.Inventory.Packages.Locate(name, cwd)
	if problem != nil {
		return nil, problem
	}
	return sv.survey(found)
}

func (sv *Surveyor) survey(p *inventory.Package) (*Survey, *model.Problem) {
	s := sv.session
	imports := newImports(s)
	survey, problem := newSurvey(s, p, func(w inventory.Want) ([]model.Found, bool) {
		if sv.isPreloaded(w.Package) || !imports.load(w.Binary) {
			return nil, false
		}
		return imports.linked(w.Binary), true
	})
	if problem != nil {
		return nil, problem
	}
	survey.Loading = model.ByPreload
	for _, owner := range survey.Packages() {
		if !sv.isPreloaded(owner) {
			newUnaided(sv, imports, survey, owner).judge()
		}
	}
	checkMinimums(s, survey)
	markOptional(s.Inventory, survey)
	checkForeign(s.Inventory, survey)
	checkDriver(s.Inventory, survey)
	return survey, nil
}

// Installed surveys a distribution once. It returns nil for one that is not of the major that was asked for.
func (sv *Surveyor) Installed(d *pydist.Distribution) *Survey {
	if _, known := sv.surveys[d]; !known {
		sv.surveys[d] = nil // Packages may require each other.
		sv.surveys[d], _ = sv.survey(sv.session.Inventory.Packages.Of(d))
	}
	return sv.surveys[d]
}

// isPreloaded also holds for a file or a folder, which has no import that could be judged.
func (sv *Surveyor) isPreloaded(p *inventory.Package) bool {
	isActivated := func(module string) bool {
		return slices.ContainsFunc(sv.activated, func(outer string) bool { return module == outer || strings.HasPrefix(module, outer+".") })
	}
	isPath := len(p.Modules) == 0 && len(p.Distributions) == 0
	return isPath || slices.ContainsFunc(p.Modules, isActivated) || sv.session.Inventory.Packages.UsesUs(p)
}

// inherited returns the copy of a library that a package's direct dependencies load as they are imported,
// or nil. An extension of torch has no run path, and counts on "import torch" to come first.
func (sv *Surveyor) inherited(p *inventory.Package, t inventory.Target) *model.Found {
	inv := sv.session.Inventory
	for _, d := range p.Distributions {
		for _, r := range d.Requires(inv.Platform()) {
			dependency := inv.Sites.Distributions.Named(r.Name)
			if dependency == nil || inventory.IsCUDAWheel(r.Name) || sv.Installed(dependency) == nil {
				continue
			}
			need := sv.Installed(dependency).need(t.Component)
			if need != nil && need.Found != nil && need.AtLoad() && t.Matches(need.Found.SOName) {
				return need.Found
			}
		}
	}
	return nil
}

// Sites returns the folders of sys.path that have distributions.
func Sites(inv *inventory.Inventory) (sites []string) {
	for _, d := range inv.Sites.Distributions.All() {
		sites = appendNew(sites, d.Site)
	}
	return sites
}
