package gpucode

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/fatbin"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
)

// The names of the findings, for programs.
const (
	checkNoCode    = "no-gpu-code"
	checkInPart    = "partial-gpu-code"
	checkCompiled  = "jit-gpu-code"
	checkOldDriver = "old-driver"
)

// assess returns a verdict for each GPU, and findings for each capability among them.
func (j *Judge) assess(name string, held contents) (verdicts []model.GPUVerdict, findings []model.Finding) {
	driver := j.inv.Driver()
	trials := make([]trial, len(j.GPUs))
	for i, gpu := range j.GPUs {
		trials[i] = trial{name: name, held: held, gpu: gpu, on: machine{gpu.Capability, driver.NewestPTX()}, inv: j.inv}
		verdicts = append(verdicts, model.GPUVerdict{GPU: gpu, Runs: trials[i].runs()})
	}
	someRun := slices.ContainsFunc(verdicts, func(v model.GPUVerdict) bool { return v.Runs != model.RunsNo && !v.GPU.Given })
	findings = staticDriverFindings(held, driver)
	for i, t := range trials {
		if !slices.ContainsFunc(trials[:i], func(earlier trial) bool { return earlier.on == t.on }) {
			t.othersRun = someRun && verdicts[i].Runs == model.RunsNo
			findings = append(findings, t.findings()...)
		}
	}
	return verdicts, findings
}

// staticDriverFindings tells of a package with CUDA linked in, all of whose code is of a major that the driver
// can't run. Where a CUDA library is linked by name, that library is blamed instead.
func staticDriverFindings(held contents, driver inventory.Driver) []model.Finding {
	files := slices.Concat(held.own.builds...)
	mayRun := func(f file) bool { return f.code.CUDA() == 0 || driver.Runs(f.code.CUDA()) }
	if held.linksCUDA || len(files) == 0 || slices.ContainsFunc(files, mayRun) {
		return nil
	}
	return []model.Finding{{Check: checkOldDriver, Reason: driver.TooOldFor(files[0].code.CUDA(), files[0].Path)}}
}

// trial is one subject on one GPU.
type trial struct {
	inv       *inventory.Inventory
	name      string
	held      contents
	gpu       model.GPU
	on        machine
	othersRun bool
}

func (t trial) ownFit() fatbin.Fit { return t.on.fit(combine(t.held.own.usedOn(t.on))) }

// runs returns the worst verdict of the subject's own code and its libraries. An unknown library has no say.
func (t trial) runs() model.Runs {
	var all []model.Runs
	if t.held.soundLibrary {
		all = append(all, model.RunsYes)
	}
	if len(t.held.own.builds) > 0 {
		all = append(all, t.ownFit().Runs())
	}
	for _, l := range t.held.libraries {
		if runs := l.runsOn(t.on); !l.optional && runs != model.RunsUnknown {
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
func (t trial) findings() []model.Finding {
	fit := t.ownFit()
	if fit.Runs() == model.RunsNo {
		return []model.Finding{t.noCode(nil, t.held.own.served(), fit, false)}
	}
	findings := t.librariesWithoutCode()
	if t.runs() == model.RunsNo {
		return findings
	}
	if fit.Runs() == model.RunsPartly {
		findings = append(findings, model.Finding{Check: checkInPart, Remark: true, Reason: t.inPart(fit)})
	}
	compiled := model.CodeToCompile{Subject: t.name, GPU: t.gpu}
	if fit.Runs() != model.RunsJIT {
		compiled.Libraries = t.librariesToCompile()
	}
	if fit.Runs() == model.RunsJIT || compiled.Libraries != nil {
		findings = append(findings, model.Finding{Check: checkCompiled, Remark: true, Reason: compiled})
	}
	return findings
}

// noCode is only a remark for a GPU that may not be the visible one.
func (t trial) noCode(library *model.File, served []model.Served, fit fatbin.Fit, optional bool) model.Finding {
	reason := model.NoCodeForGPU{Subject: t.name, GPU: t.gpu, Library: library, Optional: optional, Served: served, PTX: t.tooNewPTX(fit), OthersRun: t.othersRun}
	return model.Finding{Check: checkNoCode, Remark: optional || t.gpu.Guessed, Reason: reason}
}

func (t trial) librariesWithoutCode() (findings []model.Finding) {
	for _, l := range t.held.libraries {
		if l.runsOn(t.on) == model.RunsNo {
			described := t.inv.Files.Describe(l.Candidate)
			findings = append(findings, t.noCode(&described, l.served(), t.on.fit(combine(l.files)), l.optional))
		}
	}
	return findings
}

func (t trial) librariesToCompile() (names []string) {
	for _, l := range t.held.libraries {
		if !l.optional && l.runsOn(t.on) == model.RunsJIT {
			names = append(names, l.files[0].library.Name)
		}
	}
	return names
}

func (t trial) inPart(fit fatbin.Fit) model.CodeInPart {
	served := fit.Native + fit.Compiled
	reason := model.CodeInPart{Subject: t.name, GPU: t.gpu, Served: served, Modules: served + fit.Lacking + fit.Doubtful, PTX: t.tooNewPTX(fit)}
	for _, f := range t.held.own.usedOn(t.on) {
		reason.Disjoint = reason.Disjoint || f.code.Disjoint()
		if t.on.fit(f.code).Runs() == model.RunsNo {
			reason.Without = append(reason.Without, f.Path)
		}
	}
	return reason
}

func (t trial) tooNewPTX(fit fatbin.Fit) model.TooNewPTX {
	if fit.NeedsPTX == "" {
		return model.TooNewPTX{}
	}
	release, _ := catalog.ReleaseForPTX(fit.NeedsPTX)
	return model.TooNewPTX{ISA: fit.NeedsPTX, Driver: t.inv.Driver().Version, Minimum: release.Driver}
}
