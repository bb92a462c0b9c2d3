package advice

import (
	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/version"
)

// MatchingCompiler returns the cure that gives a major an nvcc of the same release as its headers.
// Zero means the likely major. The cure is empty if the environment's wheels have such an nvcc already.
func (a *Adviser) MatchingCompiler(cuda int) model.Cure {
	nvcc := need{target: a.env.target(model.Tool, "nvcc"), cuda: cuda, absent: true}
	release := a.env.toolchainRelease(cuda)
	if release == "" {
		return a.cure(tasks{needs: []need{nvcc}})
	}
	nvcc.versions = ofRelease(release)
	return a.cure(tasks{choices: [][][]need{{append([]need{nvcc}, a.env.compilerAt(release, "")...)}}})
}

func (g gatherer) gatherToolchain(reason model.Reason) {
	switch r := reason.(type) {
	case model.CompilerMismatch:
		g.alignCompiler(r.Compiler, r.Other)
	case model.AssemblerMismatch:
		g.alignCompiler(r.NVVM, r.PTXAS)
	case model.HeadersMismatch:
		choice := [][]need{{atRelease(g.target(model.Headers, "cudart"), r.NVRTC.Release, r.NVRTC.Path)}}
		if !r.Outside {
			choice = append(choice, []need{atRelease(g.target(model.Library, "nvrtc"), r.Headers.Release, r.NVRTC.Path)})
		}
		g.tasks.choices = append(g.tasks.choices, choice)
	}
}

// alignCompiler brings a compiler and the runtime's headers to one release. The runtime is what other packages
// use, so its release is tried first.
func (g gatherer) alignCompiler(first, second model.ToolchainPiece) {
	releases := []version.Version{second.Release, first.Release}
	isWheel := g.inv.Sites.IsWheelFile(first.Path, nil)
	if release := g.toolchainRelease(first.Release.Major()); release != "" && isWheel {
		releases = append([]version.Version{release}, releases...)
	}
	var choice [][]need
	for _, release := range releases {
		choice = append(choice, g.compilerAt(release, first.Path))
	}
	g.tasks.choices = append(g.tasks.choices, choice)
}

// compilerAt returns the needs that bring the parts of a compiler that are here to one release. They are
// those that lie with a file, or else wheels.
func (e *environment) compilerAt(release version.Version, near string) (needs []need) {
	for _, t := range []inventory.Target{
		e.target(model.Tool, "ptxas"), e.target(model.Library, "nvvm"), e.target(model.Headers, "crt"), e.target(model.Headers, "cudart"),
	} {
		if e.isCondaFile(near) || e.wheelOf(t.Package(), release.Major()) != nil {
			needs = append(needs, atRelease(t, release, near))
		}
	}
	return needs
}

func atRelease(t inventory.Target, release version.Version, near string) need {
	return need{target: t, cuda: release.Major(), versions: ofRelease(release), near: near}
}

// toolchainRelease returns the release that a compiler from wheels must have, such as "13.2", or "". It is that
// of the runtime's headers, as they are or as a package pins them, and failing that of the compiler's other parts.
func (e *environment) toolchainRelease(cuda int) version.Version {
	runtime := catalog.LibraryNamed("cudart").Package
	if d := e.wheelOf(runtime, cuda); d != nil {
		return d.Version.Truncate(2)
	}
	if release := soleRelease(allowedBy(e.demandsOn(runtime.WheelFor(cuda)))); release.Major() == cuda && cuda != 0 {
		return release
	}
	if d := e.wheelOf(e.target(model.Tool, "ptxas").Package(), cuda); d != nil {
		return d.Version.Truncate(2)
	}
	return ""
}

// inStep returns the versions of a package that suit the installed toolchain. That is any, for most.
// The runtime sets the toolchain's release, so one that must be replaced can't be held to it.
func (p wheelPlanner) inStep(pkg *catalog.Package, cuda int) version.Range {
	runtime := catalog.LibraryNamed("cudart").Package.WheelFor(cuda)
	if pkg.IsCompiler() || pkg.WheelFor(cuda) == runtime && !p.moving[runtime] {
		return ofRelease(p.toolchainRelease(cuda))
	}
	return version.Range{}
}
