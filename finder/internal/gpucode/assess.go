package gpucode

import (
	"slices"

	"cudapathfinder/finder/internal/envvar"
	"cudapathfinder/finder/internal/fatbin"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
)

// The names of the findings, for programs.
const (
	CheckNoCode    = "no-gpu-code"
	CheckInPart    = "partial-gpu-code"
	CheckCompiled  = "jit-gpu-code"
	CheckOldDriver = "old-driver"
	CheckIgnored   = "ignored-gpu-code"
	CheckDropped   = "dropped-gpu"
)

// assess returns a verdict for each GPU, and findings for each capability among them.
func (j *Judge) assess(name string, held contents) (verdicts []model.GPUVerdict, findings []model.Finding) {
	driver, assessments := j.inv.Driver(), j.assessments(name, held)
	if !j.AllDroppedBy(held.major) {
		findings = staticDriverFindings(held, driver)
	}
	for i, a := range assessments {
		verdicts = append(verdicts, model.GPUVerdict{GPU: a.gpu, Runs: a.runs()})
		if slices.ContainsFunc(assessments[:i], func(earlier assessment) bool { return earlier.on == a.on }) {
			continue
		}
		if a.isDropped() {
			findings = append(findings, model.Finding{Check: CheckDropped, Remark: a.gpu.Guessed, Reason: j.Dropped(held.major, a.gpu)})
		} else {
			findings = append(findings, a.findings()...)
		}
	}
	return verdicts, findings
}

func (j *Judge) assessments(name string, held contents) (all []assessment) {
	someRun := false
	for i, gpu := range j.GPUs {
		a := assessment{name: name, held: held, gpu: gpu, on: j.reader.devices[i], inv: j.inv}
		if a.held.major != 0 && !j.inv.Driver().Runs(held.major) {
			// That the driver is too old is told once, and the code is judged for a driver that isn't.
			a.on.CUDA, a.on.NewestPTX = "", ""
		}
		all, someRun = append(all, a), someRun || a.runs() != model.RunsNo && !gpu.Given
	}
	for i := range all {
		all[i].othersRun = someRun && all[i].runs() == model.RunsNo
	}
	return all
}

// staticDriverFindings tells of a package with CUDA linked in, all of whose code is of a major that the driver
// can't run. Where a CUDA library is linked by name, that library is blamed instead.
func staticDriverFindings(held contents, driver inventory.Driver) []model.Finding {
	files := slices.Concat(held.own.builds...)
	mayRun := func(f file) bool { return f.code.CUDA() == 0 || driver.Runs(f.code.CUDA()) }
	if held.linksCUDA || len(files) == 0 || slices.ContainsFunc(files, mayRun) {
		return nil
	}
	return []model.Finding{{Check: CheckOldDriver, Reason: driver.TooOldFor(files[0].code.CUDA(), files[0].Path)}}
}

// assessment is one subject on one GPU.
type assessment struct {
	inv       *inventory.Inventory
	name      string
	held      contents
	gpu       model.GPU
	on        fatbin.Device
	othersRun bool
}

func (a assessment) ownFit() fatbin.Fit { return combine(a.held.own.usedOn(a.on)).On(a.on) }

// isDropped spares a subject whose own code serves the GPU, since that shows a build for an older major.
func (a assessment) isDropped() bool {
	return isDropped(a.held.major, a.gpu) && a.ownFit().Native == 0
}

// runs returns the worst verdict of the subject's own code and its libraries. An unknown library has no say.
func (a assessment) runs() model.Runs {
	if a.isDropped() {
		return model.RunsNo
	}
	var all []model.Runs
	if a.held.soundLibrary {
		all = append(all, model.RunsYes)
	}
	if len(a.held.own.builds) > 0 {
		all = append(all, a.ownFit().Runs())
	}
	for _, l := range a.held.libraries {
		if runs := l.runsOn(a.on); !l.optional && runs != model.RunsUnknown {
			all = append(all, runs)
		}
	}
	for _, runs := range []model.Runs{model.RunsNo, model.RunsPartly, model.RunsUnknown, model.RunsJIT, model.RunsYes} {
		if slices.Contains(all, runs) {
			return runs
		}
	}
	return model.RunsUnknown
}

// findings gives the weightiest reasons alone: a package with no code of its own needs another build, which
// will bring other libraries.
func (a assessment) findings() []model.Finding {
	if ignored := a.ignoredCode(); ignored != nil {
		return ignored
	}
	fit := a.ownFit()
	if fit.Runs() == model.RunsNo {
		return []model.Finding{a.noCode(nil, a.held.own.served(), fit, false)}
	}
	findings := a.librariesWithoutCode()
	if a.runs() == model.RunsNo {
		return findings
	}
	if fit.Runs() == model.RunsPartly {
		findings = append(findings, model.Finding{Check: CheckInPart, Remark: true, Reason: a.inPart(fit)})
	}
	compiled := model.CodeToCompile{Subject: a.name, GPU: a.gpu}
	if fit.Runs() != model.RunsJIT {
		compiled.Libraries = a.librariesToCompile()
	}
	if fit.Runs() == model.RunsJIT || compiled.Libraries != nil {
		findings = append(findings, model.Finding{Check: CheckCompiled, Remark: true, Reason: compiled})
	}
	return findings
}

// ignoredCode blames the variable that has the driver ignore code which would have run.
func (a assessment) ignoredCode() []model.Finding {
	plain := a
	plain.on.IgnoresMachineCode, plain.on.IgnoresPTX = false, false
	runs := a.runs()
	if runs == plain.runs() || runs != model.RunsNo && runs != model.RunsPartly {
		return nil
	}
	reason := model.IgnoredCode{Variable: a.inv.Env.AgainstPTX(), PTX: true}
	if a.on.IgnoresMachineCode {
		reason = model.IgnoredCode{Variable: envvar.ForcePTX}
	}
	return []model.Finding{{Check: CheckIgnored, Remark: runs == model.RunsPartly, Reason: reason}}
}

// noCode is only a remark for a GPU that may not be the visible one.
func (a assessment) noCode(library *model.File, served []model.Served, fit fatbin.Fit, optional bool) model.Finding {
	reason := model.NoCodeForGPU{Subject: a.name, GPU: a.gpu, Library: library, Optional: optional, Served: served, TooNew: a.tooNew(fit), OthersRun: a.othersRun}
	return model.Finding{Check: CheckNoCode, Remark: optional || a.gpu.Guessed, Reason: reason}
}

func (a assessment) librariesWithoutCode() (findings []model.Finding) {
	for _, l := range a.held.libraries {
		if l.runsOn(a.on) == model.RunsNo {
			described := a.inv.Files.Describe(l.Candidate)
			findings = append(findings, a.noCode(&described, l.served(), combine(l.files).On(a.on), l.optional))
		}
	}
	return findings
}

func (a assessment) librariesToCompile() (names []string) {
	for _, l := range a.held.libraries {
		if !l.optional && l.runsOn(a.on) == model.RunsJIT {
			names = append(names, l.files[0].library.Name)
		}
	}
	return names
}

func (a assessment) inPart(fit fatbin.Fit) model.CodeInPart {
	served := fit.Native + fit.Compiled
	reason := model.CodeInPart{Subject: a.name, GPU: a.gpu, Served: served, Modules: served + fit.Lacking + fit.Doubtful, TooNew: a.tooNew(fit)}
	for _, f := range a.held.own.usedOn(a.on) {
		reason.Disjoint = reason.Disjoint || f.code.Disjoint()
		if f.code.On(a.on).Runs() == model.RunsNo {
			reason.Without = append(reason.Without, f.Path)
		}
	}
	return reason
}

func (a assessment) tooNew(fit fatbin.Fit) model.TooNewCode {
	if fit.NeedsPTX == "" && !fit.NeedsZstd {
		return model.TooNewCode{}
	}
	return model.TooNewCode{ISA: fit.NeedsPTX, Driver: a.inv.Driver().Version, Minimum: driverWanted(fit)}
}
