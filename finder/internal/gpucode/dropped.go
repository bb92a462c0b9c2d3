package gpucode

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
)

func isDropped(major int, gpu model.GPU) bool {
	return catalog.OldestGPUFor(major).Drops(gpu.Capability.Major, gpu.Capability.Minor)
}

// Dropped returns the reason if a major no longer supports a GPU, or nil. It names no package, and so is the
// same for all that are built for the major.
func (j *Judge) Dropped(major int, gpu model.GPU) model.Reason {
	if !isDropped(major, gpu) {
		return nil
	}
	reason := model.MajorDropsGPU{CUDA: major, GPU: gpu, OthersRun: !gpu.Given && !j.AllDroppedBy(major)}
	for _, older := range catalog.Majors() {
		if !isDropped(older, gpu) && (reason.Last == 0 || j.inv.Driver().Runs(older)) {
			reason.Last = older
		}
	}
	return reason
}

// AllDroppedBy reports whether there are GPUs, and a major supports none. No driver should be advised for it then.
func (j *Judge) AllDroppedBy(major int) bool {
	isSupported := func(gpu model.GPU) bool { return !isDropped(major, gpu) }
	return len(j.GPUs) > 0 && !slices.ContainsFunc(j.GPUs, isSupported)
}
