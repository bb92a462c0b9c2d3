package needs

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/gpucode"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/ldso"
	"cudapathfinder/finder/internal/lists"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/resolve"
	"cudapathfinder/finder/internal/session"
	"cudapathfinder/finder/internal/wants"
)

// Surveyor says what packages get as things stand, when nobody but they themselves preloads for them.
type Surveyor struct {
	Wants *wants.Reader

	session *session.Session
	// activated are the modules whose import sets off a preload of ours.
	activated []string
	// onlyPlans is set for a caller that will preload, and so asks only which copies a plan gives.
	onlyPlans bool
	// surveys has nil for a distribution that can't be surveyed, or is being.
	surveys map[*pydist.Distribution]*Survey
	brought map[*pydist.Distribution]ldso.Preloaded
	seen    seen
}

// NewSurveyor returns a surveyor, given the modules that are activated.
func NewSurveyor(s *session.Session, activated []string) *Surveyor {
	return &Surveyor{
		Wants: wants.NewReader(s.Inventory), session: s, activated: activated,
		surveys: map[*pydist.Distribution]*Survey{}, brought: map[*pydist.Distribution]ldso.Preloaded{},
	}
}

// Of surveys a package, or a file that may be relative to cwd, for a caller that will preload for it.
func Of(s *session.Session, name, cwd string) (*Survey, *model.Problem) {
	sv := NewSurveyor(s, nil)
	sv.onlyPlans = true
	survey, problem := sv.Named(name, cwd)
	if problem == nil {
		survey.adviseEach(s)
	}
	return survey, problem
}

// Explain is Named, with every cure, and with the package's GPU code.
func (sv *Surveyor) Explain(name, cwd string) (*Survey, *model.Problem) {
	s := sv.session
	judge := gpucode.New(s.Inventory, s.Inventory.GPUs())
	survey, problem := sv.Named(name, cwd)
	if problem != nil {
		return nil, problem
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
	own, problem := sv.Wants.Read(found)
	if problem != nil {
		return nil, problem
	}
	return sv.survey(sv.Wants.WithDependencies(own))
}

// Installed surveys a distribution once, as Own does. It returns nil where that fails.
func (sv *Surveyor) Installed(d *pydist.Distribution) *Survey {
	if _, known := sv.surveys[d]; !known {
		sv.surveys[d] = nil // Packages may link each other.
		sv.surveys[d], _ = sv.Own(sv.session.Inventory.Packages.Of(d))
	}
	return sv.surveys[d]
}

// Own surveys a package without its dependencies. It fails for one that is not of the major that was asked for.
func (sv *Surveyor) Own(p *inventory.Package) (*Survey, *model.Problem) {
	usage, problem := sv.Wants.Read(p)
	if problem != nil {
		return nil, problem
	}
	return sv.survey([]*wants.Usage{usage})
}

func (sv *Surveyor) survey(usages []*wants.Usage) (*Survey, *model.Problem) {
	survey, problem := sv.settleMajor(usages)
	if problem != nil {
		return nil, problem
	}
	for _, usage := range survey.Usages {
		r := &reading{Surveyor: sv, inv: sv.session.Inventory, usage: usage, major: survey.CUDA, preloader: sv.preloaderOf(usage)}
		r.loadedFirst = map[string]bool{}
		r.judgeBinaries()
		needs, faults := r.needs(), r.faults()
		survey.add(r, needs, faults)
	}
	sortByCatalog(survey.Libraries)
	// A package that may need nothing of CUDA needs no driver for it.
	if slices.ContainsFunc(survey.Libraries, func(need model.Need) bool { return !need.Driver && !need.Optional }) {
		if reason := sv.session.Inventory.Driver().TooOldFor(survey.CUDA, ""); reason != nil {
			survey.Faults = append(survey.Faults, model.Fail(model.Conflict, reason))
		}
	}
	return survey, nil
}

// settleMajor starts a survey, with the usages of one major's build.
func (sv *Surveyor) settleMajor(usages []*wants.Usage) (*Survey, *model.Problem) {
	subject := usages[0].Package
	survey := &Survey{Subject: subject, Usages: usages}
	clues := resolve.MajorClues{Package: subject.Name, Wanted: targetsOf(survey.wants()), Settle: true}
	for _, usage := range usages {
		if clues.Allowed == nil {
			clues.Allowed = usage.Majors
		}
	}
	major, warnings, problem := sv.session.Resolver.ChooseMajor(clues)
	if problem != nil {
		return nil, problem
	}
	survey.Needs = model.Needs{Package: subject.Name, CUDA: major.Number, Installer: sv.session.Adviser.Installer(), Warnings: warnings}
	if clues.Allowed != nil {
		survey.Major = major.Number
	}
	for i, usage := range usages {
		if major.Number != 0 {
			survey.Usages[i] = usage.ForMajor(major.Number)
		}
	}
	return survey, nil
}

// targetsOf returns each target once, those of the newest major first.
func targetsOf(all []wants.Want) (targets []inventory.Target) {
	for _, w := range all {
		if !slices.ContainsFunc(targets, func(t inventory.Target) bool { return t.Name == w.Target.Name }) {
			targets = append(targets, w.Target)
		}
	}
	slices.SortStableFunc(targets, func(a, b inventory.Target) int { return b.ID.CUDA() - a.ID.CUDA() })
	return targets
}

// preloaderOf counts on a preload of ours for a file or a folder too, which has no import that could be judged.
func (sv *Surveyor) preloaderOf(usage *wants.Usage) *wants.Preloader {
	p := usage.Package
	isPath := len(p.Modules) == 0 && len(p.Distributions) == 0 && p.Conda == nil
	if sv.onlyPlans || isPath || sv.isActivated(p) {
		return &wants.Preloader{Loading: model.ByPreload}
	}
	return usage.Preloader()
}

func (sv *Surveyor) isActivated(p *inventory.Package) bool {
	return slices.ContainsFunc(p.Modules, func(module string) bool {
		return slices.ContainsFunc(sv.activated, func(outer string) bool { return module == outer || strings.HasPrefix(module, outer+".") })
	})
}

// reading is the work on one usage.
type reading struct {
	*Surveyor
	inv       *inventory.Inventory
	usage     *wants.Usage
	major     int
	preloader *wants.Preloader

	outcomes []*Outcome
	doubts   []model.Doubt
	// loadedFirst remembers mayBeLoadedFirst.
	loadedFirst map[string]bool
}

// add takes in a finished reading. Of two usages' needs for one library, an unmet one stands.
func (survey *Survey) add(r *reading, needs []model.Need, faults []*model.Problem) {
	for _, need := range needs {
		if known := survey.Need(need.Name); known == nil {
			survey.Libraries = append(survey.Libraries, need)
		} else if !known.IsUnmet() && (need.IsUnmet() || known.Optional) {
			*known = need
		}
		survey.isIsolated = survey.isIsolated || need.Found == nil && r.isIsolatedFrom(need.Name)
	}
	survey.Loading = r.preloader.Loading
	survey.Outcomes, survey.Faults = append(survey.Outcomes, r.outcomes...), append(survey.Faults, faults...)
	survey.Doubts = append(survey.Doubts, r.doubts...)
}

// Sites returns the folders of sys.path that have distributions.
func Sites(inv *inventory.Inventory) (sites []string) {
	for _, d := range inv.Sites.Distributions.All() {
		sites = lists.AppendNew(sites, d.Site)
	}
	return sites
}
