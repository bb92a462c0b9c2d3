package doctor

import (
	"cmp"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/fatbin"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/pydist"
)

// buildCheck looks at the nvcc that a build would run unaided. Most users build nothing, so it makes only remarks.
type buildCheck struct {
	toolchainCheck
	packages []examined
	// areNamed says that the user chose the packages. Many that never run nvcc ship .cu files.
	areNamed bool
}

func (e buildCheck) run() {
	path, variable := e.inv.BuildCompiler()
	if path == "" {
		e.checkAbsent()
		return
	}
	copies := e.stock.copies(model.Tool, "nvcc")
	at := slices.IndexFunc(copies, func(c *inventory.Candidate) bool { return e.inv.Host.Same(c.Path, path) })
	if at < 0 {
		return
	}
	c := copies[at]
	nvcc := piece{model.ToolchainPiece{Part: model.NVCC, Path: path, Release: e.inv.Files.Version(c).Truncate(2)}, c.Source, c.CUDA}
	nvcc.cuda = cmp.Or(nvcc.cuda, nvcc.Release.Major())
	// Another nvcc is the cure for each of these, so the first is enough.
	if reason := cmp.Or(e.otherRelease(nvcc, variable), e.untargetedGPU(nvcc), e.refusedHost(nvcc)); reason != nil {
		e.found.remark("toolchain", reason)
	}
}

func (e buildCheck) checkAbsent() {
	for _, p := range e.packages {
		if !e.areNamed || !slices.ContainsFunc(p.Subject.Distributions, shipsSources) {
			continue
		}
		found, problem := e.resolver.WithMajor(p.CUDA).Find(model.Tool, "nvcc")
		var reason model.NoBuildCompiler
		if found != nil {
			reason.Elsewhere = found.Path
		}
		f := e.found.remark("toolchain", reason)
		if found == nil {
			f.remedy = needs.NewRemedy(e.found.session, problem)
		}
		f.hurts(p)
	}
}

func shipsSources(d *pydist.Distribution) bool {
	return slices.ContainsFunc(d.Record(), func(entry pydist.Entry) bool { return strings.HasSuffix(entry.Path, ".cu") })
}

// otherRelease compares nvcc with the environment's own, or else with the majors of its packages and its runtime.
// torch refuses to build an extension with another major.
func (e buildCheck) otherRelease(nvcc piece, variable string) model.Reason {
	given := e.resolver.Settings().GivenMajor()
	reason := model.OtherBuildCompiler{Variable: variable, Compiler: nvcc.ToolchainPiece}
	own := e.piece(model.NVCC, model.Tool, "nvcc", given)
	if !managed(nvcc.source) && managed(own.source) && (nvcc.Differs(own.ToolchainPiece) || nvcc.cuda != 0 && nvcc.cuda != own.cuda) {
		reason.Own = own.ToolchainPiece
		return reason
	}
	var majors []int
	for _, p := range e.packages {
		majors = append(majors, p.CUDA)
	}
	if runtime := e.piece(model.Runtime, model.Library, "cudart", given); managed(runtime.source) {
		majors = append(majors, runtime.cuda)
	}
	if reason.CUDA = cmp.Or(majors...); reason.CUDA == 0 || nvcc.cuda == 0 || slices.Contains(majors, nvcc.cuda) {
		return nil
	}
	return reason
}

func (e buildCheck) untargetedGPU(nvcc piece) model.Reason {
	for _, gpu := range e.inv.GPUs() {
		if first := fatbin.Capability(gpu.Capability).FirstRelease(); nvcc.Release != "" && nvcc.Release.Compare(first) < 0 {
			return model.CannotTarget{Compiler: nvcc.ToolchainPiece, GPU: gpu, First: first}
		}
		if catalog.OldestGPUFor(nvcc.cuda).Drops(gpu.Capability.Major, gpu.Capability.Minor) {
			return model.CannotTarget{Compiler: nvcc.ToolchainPiece, GPU: gpu}
		}
	}
	return nil
}

func (e buildCheck) refusedHost(nvcc piece) model.Reason {
	newest := e.inv.NewestGCCOf(nvcc.Path)
	if newest == 0 {
		return nil
	}
	if path, major := e.inv.HostGCC(nvcc.Path); major > newest {
		return model.HostCompilerTooNew{Compiler: nvcc.ToolchainPiece, Path: path, Has: major, Newest: newest}
	}
	return nil
}
