package rules

import (
	"cmp"
	"slices"

	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
)

// These rules compare the compilers with their headers, and with the driver.
var toolchainRules = []Rule{
	{"toolchain", BetweenLibraries, forEachMajor(compilerOfMixedReleases)},
	{"toolchain", BetweenLibraries, forEachMajor(nvrtcWithOtherHeaders)},
	{"ptx", BetweenLibraries, forEachMajor(compilerNewerThanTheDriver)},
}

// forEachMajor applies a rule to each major that has a library or an nvcc here.
func forEachMajor(find func(fs *facts.Facts, major int) []Finding) func(*facts.Facts) []Finding {
	return func(fs *facts.Facts) (found []Finding) {
		majors := fs.Stock.Majors()
		for _, c := range fs.Stock.Copies(model.Tool, "nvcc") {
			if c.CUDA != 0 && fs.Stock.Concerns(c.CUDA) && !slices.Contains(majors, c.CUDA) {
				majors = append(majors, c.CUDA)
			}
		}
		for _, major := range majors {
			found = append(found, find(fs, major)...)
		}
		return found
	}
}

// piece is one part of a toolchain. It is the zero value where that is absent.
type piece struct {
	model.ToolchainPiece
	source model.Source
	cuda   int
}

func findPiece(fs *facts.Facts, part model.ToolchainPart, kind model.Kind, name string, major int) piece {
	found, _ := fs.Session.Resolver.WithMajor(major).Find(kind, name)
	if found == nil {
		return piece{}
	}
	p := piece{model.ToolchainPiece{Part: part, Path: found.Path, Release: found.Version.Truncate(2)}, found.Source, found.CUDA}
	if part == model.RuntimeHeaders {
		p.Release = cmp.Or(fs.Inv.Origins.HeaderRelease(found.Path), p.Release)
	}
	return p
}

func findNVCC(fs *facts.Facts, major int) piece {
	return findPiece(fs, model.NVCC, model.Tool, "nvcc", major)
}

func findNVRTC(fs *facts.Facts, major int) piece {
	return findPiece(fs, model.NVRTC, model.Library, "nvrtc", major)
}

func findRuntimeHeaders(fs *facts.Facts, major int) piece {
	return findPiece(fs, model.RuntimeHeaders, model.Headers, "cudart", major)
}

// compilerOfMixedReleases finds the parts that an installer put together, as nvcc 13.2 with the headers of 13.0.
// A toolkit's nvcc keeps to its own. One that only came along with some package may never be run.
func compilerOfMixedReleases(fs *facts.Facts, major int) []Finding {
	nvcc, ptxas := findNVCC(fs, major), findPiece(fs, model.PTXAS, model.Tool, "ptxas", major)
	nvvm := findPiece(fs, model.NVVM, model.Library, "nvvm", major)
	if nvvm.Path == "" {
		nvvm = findPiece(fs, model.NVVM, model.Tool, "cicc", major)
	}
	installer := nvcc.source
	if !managed(installer) { // CUDA 12's wheels have ptxas and NVVM, but no nvcc.
		installer = ptxas.source
	}
	own := func(p piece) model.ToolchainPiece {
		if p.source != installer || !managed(installer) {
			return model.ToolchainPiece{}
		}
		return p.ToolchainPiece
	}
	compiler := inventory.Compiler{
		NVCC: own(nvcc), PTXAS: own(ptxas), NVVM: own(nvvm), RuntimeHeaders: own(findRuntimeHeaders(fs, major)),
		CompilerHeaders: own(findPiece(fs, model.CompilerHeaders, model.Headers, "crt", major)),
	}
	if mismatch := compiler.Mismatch(); mismatch != nil {
		owner := fs.Inv.Packages.OwnerOf(cmp.Or(compiler.NVCC.Path, compiler.PTXAS.Path))
		return one(remarkIf(owner != nil && !fs.WasAskedFor(owner), mismatch))
	}
	return nil
}

// compilerNewerThanTheDriver finds NVRTC 12.9 over driver 550. Any driver of a major runs its machine code, but PTX
// takes a driver of its own minor, so this harms only programs that ask for PTX.
func compilerNewerThanTheDriver(fs *facts.Facts, major int) []Finding {
	driver := fs.Inv.Driver()
	if driver.NewestPTX() == "" || !driver.Runs(major) {
		return nil
	}
	for _, compiler := range []piece{findNVCC(fs, major), findNVRTC(fs, major)} {
		if compiler.Release.Compare(driver.CUDA()) > 0 {
			words := model.Say("%s writes PTX that driver %s can't compile, as it is of CUDA %s", compiler.ToolchainPiece, driver.Version, driver.CUDA())
			return one(remark(words.Then("Compile for the GPU itself (-arch=sm_XX), or update the driver.")))
		}
	}
	return nil
}

// nvrtcWithOtherHeaders finds a wheel's NVRTC 12.9 whose kernels would include the headers of a toolkit's 11.8.
func nvrtcWithOtherHeaders(fs *facts.Facts, major int) []Finding {
	nvrtc, headers := findNVRTC(fs, major), findRuntimeHeaders(fs, major)
	if !managed(nvrtc.source) {
		return nil
	}
	// With none of this major, a package that does its own search would take another's.
	for _, c := range fs.Stock.Copies(model.Headers, "cudart") {
		if headers.Path == "" && c.CUDA != 0 && !managed(c.Source) {
			headers = findRuntimeHeaders(fs, c.CUDA)
		}
	}
	if !nvrtc.Differs(headers.ToolchainPiece) {
		return nil
	}
	reason := model.HeadersMismatch{NVRTC: nvrtc.ToolchainPiece, Headers: headers.ToolchainPiece, Outside: headers.source != nvrtc.source}
	return one(remarkIf(!reason.Outside, reason))
}
