package doctor

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/trial"
)

// commandCheck explains the loads that failed in the user's own command. It examines only the packages that made them.
type commandCheck struct {
	*trialCheck
	reader   failureReader
	failures []failure
	packages []examined
	// program stands for whoever made a load and is no package.
	program examined
	// survived are the failures that are not known to matter.
	survived []failure
}

func newCommandCheck(trials *trialCheck, result *trial.Result) *commandCheck {
	reader := newFailureReader(trials.session, result)
	name := trials.session.Inventory.Host.Base(trials.request.Command)
	program := examined{Survey: &needs.Survey{Needs: model.Needs{Package: name}, Subject: &inventory.Package{}}}
	return &commandCheck{trialCheck: trials, reader: reader, failures: reader.failed(), program: program}
}

// judge notes the errors that the command met, and returns the packages that made them.
func (c *commandCheck) judge() []examined {
	inv, fatal := c.session.Inventory, map[examined][]failure{}
	driver := inv.InstalledDriver().Path
	c.failures = slices.DeleteFunc(c.failures, func(f failure) bool { // A probe: the program has that library by another name.
		return f.LacksCUDA() && f.IsMissByName() && c.reader.isSpare(c.makerOf(f), f)
	})
	for _, f := range c.failures {
		if f.Lacking.Driver && (driver == "" || f.NeededBy == "" && f.Lacking.Component == "cuda") {
			continue // The driver's own findings tell of it.
		}
		if p := c.makerOf(f); c.isFatal(p, f) {
			fatal[p] = append(fatal[p], f)
		} else {
			c.survived = append(c.survived, f)
		}
	}
	c.packages = slices.DeleteFunc(c.packages, func(p examined) bool { return fatal[p] == nil })
	for _, p := range append(slices.Clone(c.packages), c.program) {
		c.addFailures(p, c.reader, model.Seen{}, fatal[p])
	}
	return c.packages
}

// makerOf returns the package whose binary was opened, or that asked for a load.
func (c *commandCheck) makerOf(f failure) examined {
	inv, surveyor := c.session.Inventory, c.surveyor
	for _, path := range []string{f.Name, f.Asker} {
		if !inv.Host.IsAbs(path) {
			continue
		}
		if d := inv.Packages.OwnerOf(path); d != nil && !catalog.IsCUDAWheel(d.Name()) && surveyor.Installed(d) != nil {
			p := newExamined(surveyor.Installed(d))
			if !slices.Contains(c.packages, p) {
				c.packages = append(c.packages, p)
			}
			return p
		}
	}
	return c.program
}

// isFatal adds two failures to those that are always a problem: a program that couldn't start, and the last load of
// a command that failed. A last request for some library that is not CUDA's may as well have been a probe.
func (c *commandCheck) isFatal(p examined, f failure) bool {
	isProbe := f.Fault == model.NoFile && f.NeededBy == "" && !f.LacksCUDA()
	return c.reader.isFault(p, f) || f.Asker == "" || f.IsLast && c.reader.result.Status != 0 && !isProbe
}

// narrowToCommand keeps a watched command's report to what the command met, and returns how it ended. With no
// command it returns nil.
func (c *trialCheck) narrowToCommand(found *findings, aboutDriver []*finding) *model.WatchedCommand {
	if c.command == nil {
		return nil
	}
	c.command.keepRelevant(found, aboutDriver)
	result := c.command.reader.result
	return &model.WatchedCommand{Status: result.Status, FailedLoads: len(c.command.failures), IsWatched: result.IsWatched, HasGaps: result.Gaps != nil}
}

// keepRelevant drops the findings that the command didn't meet. Those about the driver stay if it asked for that.
func (c *commandCheck) keepRelevant(found *findings, aboutDriver []*finding) {
	inv := c.session.Inventory
	missed := slices.IndexFunc(c.failures, func(f failure) bool { return f.Lacking.Driver })
	usesDriver := missed >= 0 || slices.ContainsFunc(c.reader.result.Loaded, func(path string) bool { return inv.FileTarget(inv.Host.Base(path)).Driver })
	for _, f := range aboutDriver {
		if missed >= 0 && f.Seen == nil && (f.Check == "no-driver" || f.Check == "unreached-driver") {
			f.Seen, f.Remark = &model.Seen{Load: &c.failures[missed].FailedLoad}, f.Check == "no-driver"
		}
	}
	found.list = slices.DeleteFunc(found.list, func(f *finding) bool { return f.Seen == nil && !(usesDriver && slices.Contains(aboutDriver, f)) })
	c.tellSurvived(found)
	for _, gap := range c.reader.result.Gaps {
		found.remark("no-trial", gap)
	}
}

// tellSurvived makes a remark, with its cure, of each of CUDA's add-ons that was missed, and one of all the rest.
func (c *commandCheck) tellSurvived(found *findings) {
	others, isTold := model.LoadsFailed{IsSurvived: true}, map[string]bool{}
	for _, f := range c.survived {
		switch {
		case !f.LacksCUDA() || c.reader.isSpare(c.program, f):
			others.Loads = append(others.Loads, f.FailedLoad)
		case !isTold[f.Lacking.Component]:
			isTold[f.Lacking.Component] = true
			found.remark("failed-load", c.reader.causeOf(c.program, f).Reason).Seen = &model.Seen{Load: &f.FailedLoad}
		}
	}
	if others.Loads != nil {
		found.remark("failed-load", others)
	}
}
