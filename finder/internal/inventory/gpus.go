package inventory

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
)

// Hardware is where an inventory learns of the GPUs, and of a driver that files don't show.
type Hardware struct {
	Given model.GivenMachine
	// AskNVML is nil where NVML can't be run.
	AskNVML model.AskNVML
}

// GPUs returns the GPUs that a program here would see, or none if they are unknown. Unless they were given it
// runs NVML, which a find or a preload does only to settle the major.
//
// Call it before any long work, and before Driver. The gate runs NVML between two tries of a request, so what
// was done before this call is done twice. And NVML may tell the driver's version.
func (inv *Inventory) GPUs() []model.GPU {
	if !inv.KnowsGPUs() {
		answer := inv.askNVML()
		inv.nvml, inv.driver = &answer, nil
	}
	if given := inv.GivenGPUs(); given != nil {
		return given
	}
	return visibleGPUs(inv.nvml.GPUs, inv.Process)
}

// NVML returns what NVML has said. That is nothing, unless GPUs has asked it.
func (inv *Inventory) NVML() model.NVMLAnswer {
	if inv.nvml == nil {
		return model.NVMLAnswer{}
	}
	return *inv.nvml
}

// KnowsGPUs reports whether GPUs can answer without running NVML.
func (inv *Inventory) KnowsGPUs() bool { return inv.nvml != nil || len(inv.Hardware.Given.GPUs) > 0 }

// GPUDroppedBy returns a GPU that is too old for a CUDA major, or nil. It never runs NVML.
func (inv *Inventory) GPUDroppedBy(cuda int) *model.GPU {
	if !inv.KnowsGPUs() {
		return nil
	}
	for _, gpu := range inv.GPUs() {
		if catalog.OldestGPUFor(cuda).Drops(gpu.Capability.Major, gpu.Capability.Minor) {
			return &gpu
		}
	}
	return nil
}

// GivenGPUs returns the GPUs of --gpu or its variable, each once. It never runs NVML.
func (inv *Inventory) GivenGPUs() (gpus []model.GPU) {
	for _, capability := range inv.Hardware.Given.GPUs {
		gpu := model.GPU{Name: capability.Target(), Capability: capability, Given: true}
		if !slices.Contains(gpus, gpu) {
			gpus = append(gpus, gpu)
		}
	}
	return gpus
}

// ShareHardware takes over what another inventory of the same machine was given, and what NVML told it.
func (inv *Inventory) ShareHardware(other *Inventory) {
	inv.Hardware, inv.nvml = other.Hardware, other.nvml
}

func (inv *Inventory) askNVML() model.NVMLAnswer {
	if inv.Hardware.AskNVML == nil {
		return model.NVMLAnswer{}
	}
	library := inv.DriverLibrary("nvml")
	if library == nil {
		return model.NVMLAnswer{}
	}
	return inv.Hardware.AskNVML(library.Path)
}
