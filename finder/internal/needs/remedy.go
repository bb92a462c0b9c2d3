package needs

import (
	"slices"

	"cudapathfinder/finder/internal/advice"
	"cudapathfinder/finder/internal/lists"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/session"
	"cudapathfinder/finder/internal/wants"
)

// Remedy gathers the problems that one command is to cure, and the packages that have them.
type Remedy struct {
	adviser  *advice.Adviser
	affected []*pydist.Distribution
	problems []*model.Problem
	// toActivate are the packages that can't reach a library by themselves.
	toActivate []string
}

// NewRemedy starts with nothing to cure.
func NewRemedy(s *session.Session) *Remedy { return &Remedy{adviser: s.Adviser} }

// Serve adds a package that the problems affected.
func (r *Remedy) Serve(survey *Survey) {
	for _, d := range survey.Distributions() {
		r.affected = lists.AppendNew(r.affected, d)
	}
}

// Also adds a problem that is no package's own.
func (r *Remedy) Also(problem *model.Problem) { r.problems = append(r.problems, problem) }

// Add adds a package with some problems of its own.
func (r *Remedy) Add(survey *Survey, problems ...*model.Problem) {
	r.Serve(survey)
	r.problems = slices.Concat(r.problems, problems, survey.restOfExtras(problems))
	if slices.ContainsFunc(problems, needsPreload) || survey.isIsolated && slices.ContainsFunc(problems, isInstallable) {
		for _, p := range survey.Packages() {
			if len(p.Modules) > 0 { // Only an import can set off a preload.
				r.toActivate = lists.AppendNew(r.toActivate, p.Name)
			}
		}
	}
}

// restOfExtras returns the absent libraries that only an extra asks for, if the package lacks one that it links and
// lists its CUDA nowhere else. A command that left out onnxruntime's cuDNN would cure only the load.
func (survey *Survey) restOfExtras(problems []*model.Problem) (rest []*model.Problem) {
	isLinked := func(need model.Need) bool {
		return need.AtLoad() && need.IsUnmet() && isInstallable(need.Problem) && slices.Contains(problems, need.Problem)
	}
	if !slices.ContainsFunc(survey.Libraries, isLinked) || slices.ContainsFunc(survey.wants(), wants.Want.IsCertainRequirement) {
		return nil
	}
	for _, need := range survey.Libraries {
		if need.Optional && need.Problem != nil && !need.AtLoad() && slices.Contains(need.Evidence, model.Required) {
			rest = append(rest, need.Problem)
		}
	}
	return rest
}

// adviseEach gives the problem of each library a cure of its own.
func (survey *Survey) adviseEach(s *session.Session) {
	for _, need := range survey.Libraries {
		if need.Problem != nil {
			need.Problem.Cure = survey.cureFor(s, need.Problem)
		}
	}
}

func (survey *Survey) cureFor(s *session.Session, problems ...*model.Problem) model.Cure {
	remedy := NewRemedy(s)
	remedy.Add(survey, problems...)
	return remedy.Cure()
}

// Trouble returns what an installer and a preload are to cure.
func (r *Remedy) Trouble() advice.Trouble {
	installable := slices.DeleteFunc(slices.Clone(r.problems), func(problem *model.Problem) bool { return !isInstallable(problem) })
	return advice.Trouble{Affected: r.affected, Problems: installable, Activate: r.toActivate}
}

// Cure installs what is absent, and then has the packages preloaded for, if they need that.
func (r *Remedy) Cure() model.Cure { return r.adviser.Cure(r.Trouble()) }

func needsPreload(problem *model.Problem) bool { return model.IsOutOfReach(problem.Reason) }

// isInstallable leaves out the problems of the driver, and of a variable that the user has set.
func isInstallable(problem *model.Problem) bool {
	switch problem.Reason.(type) {
	case model.DriverTooOld, model.MissingDriverFile:
		return false
	}
	return !needsPreload(problem) && problem.Variable == ""
}
