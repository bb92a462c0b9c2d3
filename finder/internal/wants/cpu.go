package wants

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/pydist"
)

// SaysCPU reports whether a distribution's name, version or conda build says that it is the build for the CPU,
// as faiss-cpu and torch 2.9.0+cpu do.
func (r *Reader) SaysCPU(d *pydist.Distribution) bool {
	_, local, _ := strings.Cut(string(d.Version), "+")
	conda := r.inv.Conda.Installing(d)
	return strings.HasSuffix(d.Name(), "-cpu") || slices.Contains(strings.Split(local, "."), "cpu") || conda != nil && conda.IsForCPU()
}

// SaysCPU reports whether the package says that it is the build for the CPU.
func (a *Usage) SaysCPU() bool {
	return slices.ContainsFunc(a.Package.Distributions, a.reader.SaysCPU)
}

// HasCUDA reports whether the package's own binaries were built with CUDA, or it certainly requires some. A name of
// the driver or of an add-on proves nothing, since the builds for the CPU have those too.
func (a *Usage) HasCUDA() bool {
	return slices.ContainsFunc(a.Binaries, hasGPUCode) || slices.ContainsFunc(a.Wants, func(w Want) bool {
		return w.Evidence.AtLoad() || w.IsCertainRequirement() || w.Binary != nil && w.Target.ID.Library.IsToolkits()
	})
}
