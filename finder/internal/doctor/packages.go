package doctor

import (
	"cmp"

	"cudapathfinder/finder/internal/gpucode"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/session"
	"cudapathfinder/finder/internal/version"
)

// examined is a package under examination.
type examined struct {
	*needs.Survey
	// Version is empty for a file or a folder.
	Version version.Version
}

func newExamined(survey *needs.Survey) examined {
	switch subject := survey.Subject; {
	case len(subject.Distributions) == 1:
		return examined{survey, subject.Distributions[0].Version}
	case subject.Conda != nil:
		return examined{survey, subject.Conda.Version}
	}
	return examined{Survey: survey}
}

// surveyPackages surveys the packages that were named, or else all that use CUDA.
func surveyPackages(s *session.Session, surveyor *needs.Surveyor, request Request) (packages []examined, _ *model.Problem) {
	if len(request.Packages) == 0 {
		return surveyAll(s.Inventory, surveyor, request.Progress), nil
	}
	for i, name := range request.Packages {
		request.Progress.At(name, i, len(request.Packages))
		survey, problem := surveyor.Named(name, request.Cwd)
		if problem != nil {
			return nil, problem
		}
		packages = append(packages, newExamined(survey))
	}
	return packages, nil
}

// surveyAll leaves out a package whose only wants are those of a dependency, which is examined itself.
func surveyAll(inv *inventory.Inventory, surveyor *needs.Surveyor, progress *session.Progress) (packages []examined) {
	add := func(survey *needs.Survey) {
		if survey != nil && survey.Accounts[0].HasOwnUse() {
			packages = append(packages, newExamined(survey))
		}
	}
	installed := inv.Packages.Installed()
	for i, d := range installed {
		progress.At(d.Name(), i, len(installed))
		if surveyor.Wants.UsesCUDA(d) {
			add(surveyor.Installed(d))
		}
	}
	for _, conda := range inv.Conda.ForCUDA() {
		if !conda.HasDistribution {
			add(surveyor.Own(inv.Packages.OfConda(conda)))
		}
	}
	return packages
}

// packageCheck turns what is wrong with each package into findings, or adds the package to the finding
// that has told the cause already.
type packageCheck struct {
	session *session.Session
	judge   *gpucode.Judge
	found   *findings
	// unmet has the finding of each cause that some package has met.
	unmet map[cause]*finding
}

// cause is what several packages may lack alike.
type cause struct {
	component string
	cuda      int
}

func (c packageCheck) run(packages []examined, progress *session.Progress) {
	for i, p := range packages {
		progress.At(p.Package, i, len(packages))
		c.checkLibraries(p)
		c.checkFaults(p)
		for _, f := range c.judge.Findings(p.GPUSubject()) {
			c.found.add(f.Check, f.Remark, f.Reason).hurts(p)
		}
	}
}

func (c packageCheck) checkLibraries(p examined) {
	var untold []model.Need
	for _, need := range p.Libraries {
		var told *finding
		if need.Found != nil {
			told = c.found.about(need.Found.Path)
		} else {
			told = c.found.explaining(need.Problem)
		}
		switch {
		case told != nil && (!need.Optional || need.AtLoad()):
			told.Remark = told.Remark && told.Check != "missing-dependency"
			told.hurts(p)
		case told != nil && !told.Remark:
			p.Doubts = append(p.Doubts, model.Doubt{Guess: model.AvoidsTrouble, Name: need.Name, Problem: &model.Problem{Reason: told.Reason}})
		case need.IsUnmet():
			untold = append(untold, need)
		}
	}
	if len(untold) > 0 {
		c.addUnmet(p, untold)
	}
}

// addUnmet makes one finding, with one command, of all that a package lacks. Packages that lack the same share it.
func (c packageCheck) addUnmet(p examined, unmet []model.Need) {
	var f *finding
	var problems []*model.Problem
	for _, need := range unmet {
		f, problems = cmp.Or(f, c.unmet[cause{need.Name, p.CUDA}]), append(problems, need.Problem)
	}
	if f == nil {
		f = c.found.problem(checkOfUnmet(problems[0].Reason), model.UnmetNeeds{})
		f.remedy = needs.NewRemedy(c.session)
	}
	f.Reason = model.UnmetNeeds{Problems: append(f.Reason.(model.UnmetNeeds).Problems, problems...)}
	f.hurts(p)
	f.remedy.Add(p.Survey, problems...)
	for _, need := range unmet {
		c.unmet[cause{need.Name, p.CUDA}] = f
		if missing, ok := need.Problem.Reason.(model.Missing); ok && missing.Target.Component == "" {
			c.found.blame(f, missing.NeededBy) // Or else that library would be told of again, as unusable.
		}
	}
}

// checkFaults makes one finding of all the libraries outside the catalog that a package lacks.
func (c packageCheck) checkFaults(p examined) {
	var absent []*model.Problem
	for _, fault := range p.Faults {
		_, isAbsent := fault.Reason.(model.Missing)
		switch told := c.found.explaining(fault); {
		case told != nil:
			told.hurts(p)
		case isAbsent:
			absent = append(absent, fault)
		default:
			c.found.problem(checkOf(fault.Reason), fault.Reason).hurts(p)
		}
	}
	if absent != nil {
		f := c.found.problem("missing-dependency", model.UnmetNeeds{Problems: absent})
		f.remedy = needs.NewRemedy(c.session, absent...)
		f.hurts(p)
	}
}

func checkOfUnmet(reason model.Reason) string {
	if _, isRival := reason.(model.RivalCopy); isRival {
		return "rival-copy"
	}
	return "unmet-need"
}

func checkOf(fault model.Reason) string {
	switch fault.(type) {
	case model.DriverTooOld:
		return "old-driver"
	case model.MissingDriverFile:
		return "driver-part"
	case model.Missing, model.NotLoadedFirst:
		return "missing-dependency"
	case model.Damaged, model.NotShared:
		return "damaged-file"
	case model.ExecStack:
		return "executable-stack"
	}
	return "mismatch"
}
