package facts

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/gpucode"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/trial"
)

// Command is what the user's own command met. The examined packages are then only those that met something in it.
type Command struct {
	*trial.Result
	// Program stands for whoever made a load and is no package.
	Program *Package
	// Survived are the failed loads that are not known to matter. Those of CUDA's libraries have a Problem.
	Survived []Trouble
	// DriverMiss is a load that found no driver, or nil. UsesDriver says that it loaded the driver, or tried to.
	DriverMiss *model.Seen
	UsesDriver bool
	// FailedLoads counts those that were more than probes.
	FailedLoads int
}

func (f *Facts) judgeCommand(program string, result *trial.Result) {
	survey := needs.Survey{Needs: model.Needs{Package: f.Inv.Host.Base(program)}, Subject: &inventory.Package{}}
	f.Command = &Command{Result: result, Program: &Package{Survey: survey, IsProgram: true}}
	r, fatal := newRun(f, result), map[*Package][]trial.Failure{}
	for _, load := range result.Failed {
		if p := r.makerOf(load.Name, load.Asker); !r.isProbe(p, load) {
			f.Command.FailedLoads++
			if r.sort(p, load) {
				fatal[p] = append(fatal[p], load)
			}
		}
	}
	r.judgeLoaded()
	for _, p := range f.Parties() {
		if fatal[p] != nil {
			p.takeReading()
			r.addFailures(p, model.Seen{}, fatal[p])
			r.readWhole(p, fatal[p])
		}
	}
	f.Packages = slices.DeleteFunc(f.Packages, func(p *Package) bool { return p.Troubles == nil && p.GPUCode == nil })
}

// Parties returns the examined packages, and after them the program of a watched command.
func (f *Facts) Parties() []*Package {
	if f.Command == nil {
		return f.Packages
	}
	return append(slices.Clone(f.Packages), f.Command.Program)
}

// makerOf returns the package that installed the first of some files, or else the program.
func (r run) makerOf(paths ...string) *Package {
	for _, path := range paths {
		if !r.inv.Host.IsAbs(path) {
			continue
		}
		d := r.inv.Packages.OwnerOf(path)
		if known := r.facts.PackagesOf(d); known != nil {
			return known[0]
		}
		if d != nil && !catalog.IsCUDAWheel(d.Name()) && r.facts.SurveyOf(d) != nil {
			return r.facts.add(r.facts.SurveyOf(d))
		}
	}
	return r.facts.Command.Program
}

// sort reports whether a failed load is a problem, and otherwise notes it among the command's own facts.
func (r run) sort(p *Package, load trial.Failure) bool {
	command := r.facts.Command
	isDriver := load.IsMissByName() && load.Lacking.Component == "cuda"
	switch {
	case load.Lacking.Driver && (isDriver || r.inv.InstalledDriver().Path == ""):
		if command.UsesDriver = true; command.DriverMiss == nil {
			command.DriverMiss = &model.Seen{Load: &load.FailedLoad}
		}
	case r.isFatal(p, load):
		return true
	case load.LacksCUDA():
		command.Survived = append(command.Survived, Trouble{r.causeOf(p, load), load.Lacking.Component, &model.Seen{Load: &load.FailedLoad}})
	default:
		command.Survived = append(command.Survived, Trouble{Seen: &model.Seen{Load: &load.FailedLoad}})
	}
	return false
}

// isFatal adds two failures to those that are always a problem: a program that couldn't start, and the last load of
// a command that failed. A last request for some library that is not CUDA's may as well have been a probe.
func (r run) isFatal(p *Package, load trial.Failure) bool {
	mayBeProbe := load.IsMissByName() && !load.LacksCUDA()
	return load.Asker == "" || r.isFault(p, load) || !r.wentOn(load) && !mayBeProbe
}

// readWhole adds the other libraries that a program's binaries lack, since the loader stops at the first. A package's
// survey has those already.
func (r run) readWhole(p *Package, loads []trial.Failure) {
	if !p.IsProgram {
		return
	}
	for _, load := range loads {
		for _, fault := range load.Faults {
			missing, isMissing := fault.Reason.(model.Missing)
			if !isMissing || missing.Target.Driver || fault.Library == load.Library {
				continue
			}
			t := Trouble{Problem: fault.Problem, Library: missing.Target.Component, Seen: &model.Seen{Load: &load.FailedLoad}}
			if t.Library != "" {
				t.Problem = r.outOfReach(p, fault.Library, missing.NeededBy, nil)
			}
			p.Troubles = append(p.Troubles, t)
		}
	}
}

// judgeLoaded looks at the GPU code of what the command loaded: of each package together, and of each other file alone.
func (r run) judgeLoaded() {
	f := r.facts
	loadedOf := map[*Package][]string{}
	for _, path := range r.Loaded {
		t := r.inv.FileTarget(r.inv.Host.Base(path))
		f.Command.UsesDriver = f.Command.UsesDriver || t.Driver
		if !t.IsForeign() || len(f.Judge.GPUs) == 0 || !gpucode.IsIn(r.inv, path) {
			continue
		}
		if p := r.makerOf(r.inv.Tidy(path)); p.IsProgram {
			p.GPUCode = append(p.GPUCode, f.Judge.Findings(gpucode.Subject{Name: path, Binaries: []string{path}})...)
		} else {
			loadedOf[p] = append(loadedOf[p], path)
		}
	}
	for p, paths := range loadedOf {
		p.GPUCode = f.Judge.Findings(gpucode.Subject{Name: p.Package, Binaries: paths})
	}
}
