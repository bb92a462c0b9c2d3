package check

import (
	"slices"

	"cudapathfinder/finder/internal/ignore"
	"cudapathfinder/finder/internal/model"
)

// Ignorable are the names of the findings. A wheel that can't be read ("archive") never passes.
var Ignorable = []string{
	"bundled", "damaged", "dropped-gpu", "executable-stack", "jit-gpu-code", "minimum", "mismatch", "no-common-gpu", "no-gpu-code",
	"no-ptx", "not-linked", "old-driver", "outside", "partial-gpu-code", "platform", "run-path", "two-majors", "undeclared",
	"unknown-gpu-code", "unreached", "wrong-major",
}

// ApplyIgnored turns a wheel's ignored problems into remarks. If isStrict, it turns the remarks that aren't ignored into problems.
func ApplyIgnored(ignored ignore.List, isStrict bool, wheel *model.WheelCheck) {
	for i := range wheel.Findings {
		f := &wheel.Findings[i]
		things, files := subjectsOf(f.Reason)
		if !f.Remark || isStrict {
			f.Ignored = ignored.Covers(f.Check, things, files)
			f.Remark = f.Ignored
		}
	}
	slices.SortStableFunc(wheel.Findings, problemsLast)
}

// subjectsOf returns the libraries, folders or GPUs that a problem is about, and the wheel's files that have it.
func subjectsOf(reason model.Reason) (things, files []string) {
	switch r := reason.(type) {
	case model.NotDeclared:
		return []string{r.Library}, r.By
	case model.WrongRelease:
		return []string{r.Library}, r.By
	case model.LeftToUsers:
		return []string{r.Library}, r.By
	case model.LeftToDependency:
		return []string{r.Library}, r.By
	case model.NoWheelToDeclare:
		return []string{r.Library}, r.By
	case model.LooseMinimum:
		return []string{r.Library}, r.By
	case model.RelativeRunPath:
		return []string{r.Folder}, r.By
	case model.SystemRunPath:
		return r.Folders, r.By
	case model.ImportsUndeclared:
		return []string{r.Module}, []string{r.By}
	case model.RequiresOtherMajor:
		return []string{r.Name}, nil
	case model.NotReached:
		return r.Libraries, r.By
	case model.NeverLoaded:
		return []string{r.Library}, []string{r.Binary}
	case model.MissingSymbols:
		return []string{r.Library.Path}, []string{r.NeededBy.Path}
	case model.TwoMajorsLinked:
		return nil, []string{r.Binary}
	case model.BuildRunPath:
		return []string{r.Folder}, r.By
	case model.Damaged:
		return nil, []string{r.Path}
	case model.ForOtherPlatform:
		return nil, r.Paths
	case model.NoCommonGPU:
		return nil, []string{r.Code.Path}
	case model.GPUNotServed:
		return subjectsOf(r.NoCodeForGPU)
	case model.CompressedTooNew:
		return subjectsOf(r.NoCodeForGPU)
	case model.NoCodeForGPU:
		return []string{r.GPU.Capability.Target()}, nil
	case model.MajorDropsGPU:
		return []string{r.GPU.Capability.Target()}, nil
	}
	return nil, nil
}
