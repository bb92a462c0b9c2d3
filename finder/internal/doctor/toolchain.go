package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/resolve"
)

// piece is one part of a toolchain. It is the zero value where that is absent.
type piece struct {
	model.Found
	title string
	pkg   *catalog.Package
	// release is as "13.2", or empty if it can't be told.
	release string
}

func (p piece) String() string {
	return fmt.Sprintf("%s %s (%s)", p.title, cmp.Or(p.release, "of an unknown release"), p.Path)
}

// differs reports whether two pieces are known to be of different releases.
func (p piece) differs(other piece) bool {
	return p.release != "" && other.release != "" && p.release != other.release
}

func releaseOf(version string) string {
	if numbers := strings.SplitN(version, ".", 3); len(numbers) >= 2 {
		return numbers[0] + "." + numbers[1]
	}
	return ""
}

func (e *exam) piece(title string, kind model.Kind, name string, major int) piece {
	found, _ := e.WithMajor(major).Choose(kind, name)
	if found == nil {
		return piece{}
	}
	p := piece{Found: *found, title: title, pkg: resolve.PackageOf(kind, name), release: releaseOf(found.Version)}
	if kind == model.Headers && name == "cudart" {
		p.release = cmp.Or(e.Layout.HeaderRelease(found.Path), p.release)
	}
	return p
}

func (e *exam) checkToolchains() {
	majors := e.majors()
	for _, c := range e.Copies(model.Tool, "nvcc") {
		if c.CUDA != 0 && e.concerns(c.CUDA) && !slices.Contains(majors, c.CUDA) {
			majors = append(majors, c.CUDA)
		}
	}
	for _, major := range majors {
		headers := e.piece("the runtime's headers", model.Headers, "cudart", major)
		e.checkCompiler(major, headers)
		e.checkNVRTC(major, headers)
	}
	e.checkPathCompiler()
}

// checkCompiler compares the parts of a compiler that an installer put together. A toolkit's nvcc
// keeps to its own.
func (e *exam) checkCompiler(major int, headers piece) {
	nvcc, ptxas := e.piece("nvcc", model.Tool, "nvcc", major), e.piece("ptxas", model.Tool, "ptxas", major)
	nvvm := e.piece("NVVM", model.Library, "nvvm", major)
	if nvvm.Path == "" {
		nvvm = e.piece("NVVM", model.Tool, "cicc", major)
	}
	crt := e.piece("the compiler's headers", model.Headers, "crt", major)
	// The runtime is what other packages pin, so the compiler is the one to move.
	target := ptxas.release
	if headers.Source == ptxas.Source {
		target = cmp.Or(headers.release, target)
	}
	fixes := through(cmp.Or(nvcc.Source, ptxas.Source), pinned(cmp.Or(target, nvcc.release), major, nvcc, ptxas, nvvm, crt))
	if managed(nvcc.Source) {
		for _, other := range []piece{headers, crt, ptxas} {
			if other.Source == nvcc.Source && nvcc.differs(other) {
				e.problem("toolchain", "%s doesn't match %s, and CUB, among others, refuses such a pair", nvcc, other).Fixes = fixes
				break
			}
		}
	}
	if managed(ptxas.Source) && nvvm.Source == ptxas.Source && nvvm.differs(ptxas) {
		finding := e.problem("toolchain", "%s doesn't match %s, which refuses the PTX of any newer release", nvvm, ptxas)
		finding.Fixes, finding.Remark = fixes, host.CompareNumbered(nvvm.release, ptxas.release) < 0
	}
}

// pinned returns the change that brings the pieces that are installed to one release.
func pinned(release string, major int, pieces ...piece) (fix model.Fix) {
	for _, p := range pieces {
		if !managed(p.Source) {
			continue
		}
		if wheel := p.pkg.WheelFor(major); wheel != "" && !slices.Contains(fix.Wheels, wheel+"=="+release+".*") {
			fix.Wheels = append(fix.Wheels, wheel+"=="+release+".*")
		}
		if !slices.Contains(fix.Conda, p.pkg.Conda+"="+release) {
			fix.Conda = append(fix.Conda, p.pkg.Conda+"="+release)
		}
	}
	return fix
}

// checkNVRTC compares the run-time compiler with the headers that its kernels would include.
func (e *exam) checkNVRTC(major int, headers piece) {
	nvrtc := e.piece("NVRTC", model.Library, "nvrtc", major)
	if !managed(nvrtc.Source) {
		return
	}
	if headers.Path == "" { // Those of another major, which a package that does its own search would take.
		for _, c := range e.Copies(model.Headers, "cudart") {
			if headers.Path == "" && c.CUDA != 0 && !managed(c.Source) {
				headers = e.piece("the runtime's headers", model.Headers, "cudart", c.CUDA)
			}
		}
	}
	if !nvrtc.differs(headers) {
		return
	}
	wanted := piece{Found: nvrtc.Found, pkg: catalog.FileNamed(catalog.Headers, "cudart").Package}
	fix := pinned(nvrtc.release, major, wanted)
	fix.Conda = []string{wanted.pkg.CondaDev + "=" + nvrtc.release}
	if headers.Source == nvrtc.Source {
		e.remark("toolchain", "%s would compile against %s", nvrtc, headers).Fixes = through(nvrtc.Source, fix)
	} else {
		e.problem("toolchain", "%s would compile against %s, because this environment has none of its own", nvrtc, headers).Fixes = through(nvrtc.Source, fix)
	}
}

// checkPathCompiler looks at the nvcc that a build would run unaided.
func (e *exam) checkPathCompiler() {
	path := e.Layout.ProgramOnPath(catalog.FileNamed(catalog.Tools, "nvcc"))
	for _, c := range e.Copies(model.Tool, "nvcc") {
		if path == "" || !e.Host.Same(c.Path, path) || managed(c.Source) {
			continue
		}
		onPath := piece{Found: e.Found(model.Tool, "nvcc", c), title: "nvcc", release: releaseOf(e.Version(c))}
		own := e.piece("nvcc", model.Tool, "nvcc", e.Major())
		if !managed(own.Source) {
			own = e.piece("the runtime", model.Library, "cudart", e.Major())
		}
		if major := cmp.Or(onPath.CUDA, layout.LeadingNumber(onPath.release)); managed(own.Source) && (onPath.differs(own) || major != 0 && major != own.CUDA) {
			e.remark("toolchain", "PATH leads to %s, but this environment has %s", onPath, own).Advice =
				`"cudapathfinder run --build -- COMMAND" builds with the environment's own.`
		}
	}
}
