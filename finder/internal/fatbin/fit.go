package fatbin

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/version"
)

// Runs says whether code runs on a GPU.
type Runs = model.Runs

// The answers, which package model describes.
const Yes, JIT, Partly, No, Unknown = model.RunsYes, model.RunsJIT, model.RunsPartly, model.RunsNo, model.RunsUnknown

// Fit is how code suits one GPU. It counts modules, leaving out stubs.
type Fit struct {
	GPU Capability
	// Native modules have machine code for the GPU, and Compiled ones only what the driver must first compile.
	Native, Compiled int
	// Lacking modules have neither. Of Doubtful ones it isn't known, and a file that wasn't read counts as one.
	Lacking, Doubtful int
	// NeedsPTX is set if some lacking modules have PTX for the GPU that is too new for the driver.
	// A driver that compiles this ISA version would serve all of those.
	NeedsPTX version.Version
	// NeedsZstd says that some lacking modules have code for the GPU, in a compression that the driver can't read.
	NeedsZstd bool
}

// Runs sums the counts up.
func (f Fit) Runs() Runs {
	switch served := f.Native + f.Compiled; {
	case served > 0 && f.Lacking > 0:
		return Partly
	case f.Doubtful > 0 || served+f.Lacking == 0:
		return Unknown
	case f.Lacking > 0:
		return No
	case f.Compiled > 0:
		return JIT
	}
	return Yes
}

func (f *Fit) add(other Fit) {
	f.Native += other.Native
	f.Compiled += other.Compiled
	f.Lacking += other.Lacking
	f.Doubtful += other.Doubtful
	f.NeedsZstd = f.NeedsZstd || other.NeedsZstd
	if other.NeedsPTX.Compare(f.NeedsPTX) > 0 {
		f.NeedsPTX = other.NeedsPTX
	}
}

// Device is a GPU under a driver. A driver that is unknown reads and compiles anything.
type Device struct {
	GPU Capability
	// CUDA is the driver's own release, and NewestPTX the newest ISA that it compiles. Either may be unknown.
	CUDA, NewestPTX version.Version
	// The user may tell the driver to ignore one sort of code.
	IgnoresMachineCode, IgnoresPTX bool
}

func (d Device) predates(release version.Version) bool {
	return d.CUDA != "" && d.CUDA.Compare(release) < 0
}

func (d Device) lacksISA(isa version.Version) bool {
	return d.NewestPTX != "" && isa.Compare(d.NewestPTX) > 0
}

// considers reports whether the driver would look to a target for the GPU's code.
func (d Device) considers(t target) bool {
	if t.isPTX() {
		return !d.IgnoresPTX && t.reaches(d.GPU)
	}
	isBarred := t.crossesTegra(d.GPU) && d.GPU.known().Tegra && d.predates(catalog.UnifiesTegra)
	return !d.IgnoresMachineCode && t.reaches(d.GPU) && !isBarred
}

// On judges the code for a device.
func (c Code) On(device Device) Fit {
	fit := Fit{GPU: device.GPU}
	for _, file := range c.files {
		fit.add(file.fit(device))
	}
	return fit
}

// Served returns how the code suits each real GPU that any of it serves, given a driver that is new enough.
// A Jetson's GPU is listed only if there is machine code for it.
func (c Code) Served() (fits []Fit) {
	for _, gpu := range catalog.GPUs {
		fit := c.On(Device{GPU: Capability{gpu.Major, gpu.Minor}})
		if fit.Native > 0 || fit.Compiled > 0 && !gpu.Tegra {
			fits = append(fits, fit)
		}
	}
	return fits
}

// Disjoint reports whether some file has no GPU that all its modules serve, as when one part was built
// for sm_70 alone and another for sm_80. It leaves aside the variants among which a program is meant to choose
// as it runs: modules that hold only targets such as sm_90a, and those beside a module for all of the file's GPUs.
func (c Code) Disjoint() bool { return slices.ContainsFunc(c.files, fileCode.disjoint) }

func (f fileCode) disjoint() bool {
	general := slices.DeleteFunc(slices.Clone(f.modules), func(m module) bool { return m.stub || m.isSpecific() })
	// If any GPU is served by all the modules, so is one that a target names.
	var named []Capability
	for _, m := range general {
		for _, t := range m.targets {
			if !slices.Contains(named, t.capability) {
				named = append(named, t.capability)
			}
		}
	}
	isCommon := func(gpu Capability) bool { return fitOfAll(general, Device{GPU: gpu}).Lacking == 0 }
	servesAll := func(m module) bool {
		isUnserved := func(gpu Capability) bool { return m.fit(Device{GPU: gpu}).Lacking > 0 }
		return !slices.ContainsFunc(named, isUnserved)
	}
	return len(general) > 0 && !slices.ContainsFunc(named, isCommon) && !slices.ContainsFunc(general, servesAll)
}

// Specific reports whether all the code is for targets such as sm_90a, which a program uses only on their own GPUs.
func (c Code) Specific() bool {
	isGeneral := func(m module) bool { return m.hasKernels() && !m.isSpecific() }
	return !slices.ContainsFunc(c.files, func(f fileCode) bool { return slices.ContainsFunc(f.modules, isGeneral) })
}

func (m module) isSpecific() bool {
	return !slices.ContainsFunc(m.targets, func(t target) bool { return t.letter == "" })
}

func (f fileCode) fit(on Device) Fit {
	if f.err != nil {
		return Fit{Doubtful: 1}
	}
	fit := fitOfAll(f.modules, on)
	// A device link makes one module, which the driver can link again from the inputs. Among several modules,
	// the headers don't say which one that is. Inputs that are all PTX leave it empty.
	onlyTheLinkedModule := anyKernels(f.relocatable) && fit.Lacking <= 1 && fit.Native+fit.Compiled+fit.Doubtful == 0
	if onlyTheLinkedModule {
		return relinked(fitOfAll(f.relocatable, on))
	}
	return fit
}

// relinked returns the fit of the one module that the driver would link from some inputs, all of which it needs.
func relinked(inputs Fit) Fit {
	switch {
	case inputs.Lacking > 0:
		return Fit{Lacking: 1, NeedsPTX: inputs.NeedsPTX, NeedsZstd: inputs.NeedsZstd}
	case inputs.Doubtful > 0:
		return Fit{Doubtful: 1}
	}
	return Fit{Compiled: 1}
}

func fitOfAll(modules []module, on Device) (fit Fit) {
	for _, m := range modules {
		if m.hasKernels() {
			fit.add(m.fit(on))
		}
	}
	return fit
}

func (m module) fit(on Device) Fit {
	doubtful, needsZstd := m.unfamiliar, false
	var oldestPTX version.Version
	for _, t := range m.targets {
		switch {
		case !on.considers(t):
		case t.zstd && on.predates(catalog.ReadsZstd) && !on.lacksISA(t.isa):
			needsZstd = true
		case t.isPTX():
			if oldestPTX == "" || t.isa.Compare(oldestPTX) < 0 {
				oldestPTX = t.isa
			}
		case t.crossesTegra(on.GPU) && (on.CUDA == "" || !on.GPU.known().Tegra):
			doubtful = true
		default:
			return Fit{Native: m.count}
		}
	}
	switch {
	case oldestPTX != "" && !on.lacksISA(oldestPTX):
		return Fit{Compiled: m.count}
	case doubtful:
		return Fit{Doubtful: m.count}
	case needsZstd: // An older driver will do for that than for the PTX.
		return Fit{Lacking: m.count, NeedsZstd: true}
	}
	return Fit{Lacking: m.count, NeedsPTX: oldestPTX}
}
