package doctor

import (
	"cmp"
	"slices"

	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/resolve"
)

// toolchainCheck compares the compilers with their headers, and with the driver.
type toolchainCheck struct {
	inv      *inventory.Inventory
	resolver *resolve.Resolver
	stock    *stock
	found    *findings
}

// piece is one part of a toolchain. It is the zero value where that is absent.
type piece struct {
	model.ToolchainPiece
	source model.Source
	cuda   int
}

func (e toolchainCheck) piece(part model.ToolchainPart, kind model.Kind, name string, major int) piece {
	found, _ := e.resolver.WithMajor(major).Find(kind, name)
	if found == nil {
		return piece{}
	}
	p := piece{model.ToolchainPiece{Part: part, Path: found.Path, Release: found.Version.Truncate(2)}, found.Source, found.CUDA}
	if part == model.RuntimeHeaders {
		p.Release = cmp.Or(e.inv.Origins.HeaderRelease(found.Path), p.Release)
	}
	return p
}

func (e toolchainCheck) run() {
	majors := e.stock.majors()
	for _, c := range e.stock.copies(model.Tool, "nvcc") {
		if c.CUDA != 0 && e.stock.concerns(c.CUDA) && !slices.Contains(majors, c.CUDA) {
			majors = append(majors, c.CUDA)
		}
	}
	for _, major := range majors {
		headers := e.piece(model.RuntimeHeaders, model.Headers, "cudart", major)
		e.checkCompiler(major, headers)
		e.checkNVRTC(major, headers)
		e.checkPTX(major)
	}
}

// checkCompiler compares the parts of a compiler that an installer put together. A toolkit's nvcc
// keeps to its own.
func (e toolchainCheck) checkCompiler(major int, headers piece) {
	nvcc, ptxas := e.piece(model.NVCC, model.Tool, "nvcc", major), e.piece(model.PTXAS, model.Tool, "ptxas", major)
	nvvm := e.piece(model.NVVM, model.Library, "nvvm", major)
	if nvvm.Path == "" {
		nvvm = e.piece(model.NVVM, model.Tool, "cicc", major)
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
		NVCC: own(nvcc), PTXAS: own(ptxas), NVVM: own(nvvm),
		RuntimeHeaders: own(headers), CompilerHeaders: own(e.piece(model.CompilerHeaders, model.Headers, "crt", major)),
	}
	if mismatch := compiler.Mismatch(); mismatch != nil {
		e.found.problem("toolchain", mismatch)
	}
}

// checkPTX compares the compilers with the driver. Any driver of their major runs their machine code,
// but their PTX takes a driver of their own minor, so this harms only programs that ask for PTX.
func (e toolchainCheck) checkPTX(major int) {
	driver := e.inv.Driver()
	if driver.NewestPTX() == "" || !driver.Runs(major) {
		return
	}
	for _, compiler := range []piece{e.piece(model.NVCC, model.Tool, "nvcc", major), e.piece(model.NVRTC, model.Library, "nvrtc", major)} {
		if compiler.Release.Compare(driver.CUDA()) > 0 {
			e.found.remark("ptx", model.PTXTooNew{Compiler: compiler.ToolchainPiece, Driver: driver.Version, Reaches: driver.CUDA()})
			return
		}
	}
}

// checkNVRTC compares the run-time compiler with the headers that its kernels would include.
func (e toolchainCheck) checkNVRTC(major int, headers piece) {
	nvrtc := e.piece(model.NVRTC, model.Library, "nvrtc", major)
	if !managed(nvrtc.source) {
		return
	}
	if headers.Path == "" { // Those of another major, which a package that does its own search would take.
		for _, c := range e.stock.copies(model.Headers, "cudart") {
			if headers.Path == "" && c.CUDA != 0 && !managed(c.Source) {
				headers = e.piece(model.RuntimeHeaders, model.Headers, "cudart", c.CUDA)
			}
		}
	}
	if !nvrtc.Differs(headers.ToolchainPiece) {
		return
	}
	reason := model.HeadersMismatch{NVRTC: nvrtc.ToolchainPiece, Headers: headers.ToolchainPiece, Outside: headers.source != nvrtc.source}
	e.found.add("toolchain", !reason.Outside, reason)
}
