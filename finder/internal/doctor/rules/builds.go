package rules

import (
	"cmp"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/fatbin"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
)

// These rules look at what a build, or a package that compiles as it runs, would find unaided. Most users compile
// nothing, so they make only remarks.
var buildRules = []Rule{
	{"toolchain", InPackage, sourcesWithNoNVCC},
	{"toolchain", InPackage, sourcesWithNoCUDAHeaders},
	{"toolchain", InPackage, sourcesWithNoPythonHeaders},
	{"toolchain", InPackage, unsuitableNVCC},
}

const buildsWith = `"cudapathfinder run --build -- COMMAND" builds with`

// filesEnding returns the paths of a package's files that have a suffix.
func filesEnding(fs *facts.Facts, p *facts.Package, suffix string) (paths []string) {
	for _, d := range p.Subject.Distributions {
		for _, entry := range d.Record() {
			if strings.HasSuffix(entry.Path, suffix) {
				paths = append(paths, fs.Inv.Host.Join(d.Site, entry.Path))
			}
		}
	}
	return paths
}

// sourcesWithNoNVCC finds a named package with .cu files, as deepspeed. Many that never run nvcc ship some too.
func sourcesWithNoNVCC(fs *facts.Facts) (found []Finding) {
	if path, _ := fs.Inv.BuildCompiler(); path != "" {
		return nil
	}
	for _, p := range fs.Packages {
		if !p.IsNamed || filesEnding(fs, p, ".cu") == nil {
			continue
		}
		words := model.Say("There are .cu files to compile, and neither CUDA_HOME nor PATH leads to an nvcc")
		elsewhere, lack := fs.Session.Resolver.WithMajor(p.CUDA).Find(model.Tool, "nvcc")
		f := remark(words.Then("That matters only if it runs nvcc, which is also in NVIDIA's toolkit and on conda-forge."))
		if elsewhere != nil {
			f.Reason = words.Then("If it needs one, %s %s.", buildsWith, elsewhere.Path)
		} else {
			f.ToCure = []Lack{{Problem: lack}}
		}
		found = append(found, f.affects(p))
	}
	return found
}

// sourcesWithNoCUDAHeaders finds a package that has NVRTC compile its own headers, which include CUDA's: CuPy in one
// of NVIDIA's runtime images.
func sourcesWithNoCUDAHeaders(fs *facts.Facts) (found []Finding) {
	for _, p := range fs.Packages {
		if need := p.Need("nvrtc"); need == nil || need.Found == nil || filesEnding(fs, p, ".cuh") == nil || filesEnding(fs, p, "/cuda_fp16.h") != nil {
			continue
		}
		if _, lack := fs.Session.Resolver.WithMajor(p.CUDA).Find(model.Headers, "cudart"); lack != nil && len(fs.Stock.Copies(model.Headers, "cudart")) == 0 {
			f := remark(model.Say("It compiles kernels with NVRTC as it runs, and CUDA's headers, which those may include, are not installed"))
			f.ToCure = []Lack{{Problem: lack}}
			found = append(found, f.affects(p))
		}
	}
	return found
}

// sourcesWithNoPythonHeaders finds a package that compiles a module as it runs, as triton does for its first kernel,
// under a Python that came without Python.h.
func sourcesWithNoPythonHeaders(fs *facts.Facts) (found []Finding) {
	if !fs.Inv.LacksPythonHeaders() {
		return nil
	}
	for _, p := range fs.Packages {
		if slices.ContainsFunc(filesEnding(fs, p, ".c"), func(path string) bool { return isUnbuiltModule(fs, p, path) }) {
			found = append(found, remark(model.Say("It has C sources to compile as it runs, and this Python has no Python.h").
				Then("Install Python's headers, which are python3-dev on Debian and python3-devel on Fedora.")).affects(p))
		}
	}
	return found
}

// isUnbuiltModule leaves out the source that Cython leaves beside the module that was built from it.
func isUnbuiltModule(fs *facts.Facts, p *facts.Package, source string) bool {
	const headSize = 16 << 10
	isBuilt := func(binary string) bool { return strings.HasPrefix(binary, strings.TrimSuffix(source, "c")) }
	return !slices.ContainsFunc(p.Subject.Binaries, isBuilt) && strings.Contains(fs.Inv.Host.Text(source, headSize), "<Python.h>")
}

// unsuitableNVCC judges the nvcc that a build would take. Another nvcc is the cure for each fault, so the first is enough.
func unsuitableNVCC(fs *facts.Facts) []Finding {
	path, variable := fs.Inv.BuildCompiler()
	copies := fs.Stock.Copies(model.Tool, "nvcc")
	at := slices.IndexFunc(copies, func(c *inventory.Candidate) bool { return path != "" && fs.Inv.Host.Same(c.Path, path) })
	if at < 0 {
		return nil
	}
	c := copies[at]
	nvcc := piece{model.ToolchainPiece{Part: model.NVCC, Path: path, Release: fs.Inv.Files.Version(c).Truncate(2)}, c.Source, c.CUDA}
	nvcc.cuda = cmp.Or(nvcc.cuda, nvcc.Release.Major())
	for _, reason := range []model.Reason{otherRelease(fs, nvcc, variable), untargetedGPU(fs, nvcc), refusedHost(fs, nvcc)} {
		if reason != nil {
			return one(remark(reason))
		}
	}
	return nil
}

// otherRelease compares nvcc with the environment's own, or else with the majors of its packages and its runtime.
// torch refuses to build an extension with another major.
func otherRelease(fs *facts.Facts, nvcc piece, variable string) model.Reason {
	given := fs.Session.Resolver.Settings().GivenMajor()
	own := findNVCC(fs, given)
	if !managed(nvcc.source) && managed(own.source) && (nvcc.Differs(own.ToolchainPiece) || nvcc.cuda != 0 && nvcc.cuda != own.cuda) {
		return model.Say("%s leads a build to %s, but this environment has %s", variable, nvcc.ToolchainPiece, own.ToolchainPiece).
			Then("%s the environment's own.", buildsWith)
	}
	var majors []int
	for _, p := range fs.Packages {
		majors = append(majors, p.CUDA)
	}
	if runtime := findPiece(fs, model.Runtime, model.Library, "cudart", given); managed(runtime.source) {
		majors = append(majors, runtime.cuda)
	}
	major := cmp.Or(majors...)
	if major == 0 || nvcc.cuda == 0 || slices.Contains(majors, nvcc.cuda) {
		return nil
	}
	return model.Say("%s leads a build to %s, but this environment is for CUDA %d", variable, nvcc.ToolchainPiece, major).
		Then("To build an extension, set CUDA_HOME to a toolkit of CUDA %d.", major)
}

func untargetedGPU(fs *facts.Facts, nvcc piece) model.Reason {
	for _, gpu := range fs.Judge.GPUs {
		words := model.Say("A build would run %s, which can't compile for %s", nvcc.ToolchainPiece, gpu)
		if first := fatbin.Capability(gpu.Capability).FirstRelease(); nvcc.Release != "" && nvcc.Release.Compare(first) < 0 {
			return words.Then("That takes CUDA %s or later.", first)
		}
		if catalog.OldestGPUFor(nvcc.cuda).Drops(gpu.Capability.Major, gpu.Capability.Minor) {
			return words.Then("It has dropped that GPU: use an older major.")
		}
	}
	return nil
}

func refusedHost(fs *facts.Facts, nvcc piece) model.Reason {
	newest := fs.Inv.NewestGCCOf(nvcc.Path)
	if newest == 0 {
		return nil
	}
	if path, major := fs.Inv.HostGCC(nvcc.Path); major > newest {
		return model.Say("A build would run %s, which refuses GCC %d (%s)", nvcc.ToolchainPiece, major, path).
			Then("Install GCC %d or older, and name it in CC, CXX and NVCC_CCBIN.", newest)
	}
	return nil
}
