package finder

import (
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/session"
)

// Capability is a GPU's compute capability, such as 8.6.
type Capability = model.Capability

// GPU is one GPU that a program here would see.
type GPU struct {
	// Name is the driver's. A GPU from Search.GPUs or its variable has a name such as "sm_86".
	Name       string
	Capability Capability
}

// Driver is the NVIDIA driver's library.
type Driver struct {
	Path string
	// Version, such as "550.54.15", and CUDA, the newest release that it runs, are empty if unknown.
	Version, CUDA string
}

// NVMLAnswer is what NVML, the driver's management library, says. If NVML fails, it has at most an Error.
type NVMLAnswer struct {
	// Driver is the driver's version.
	Driver string
	// CUDA is the newest release that the driver runs, as NVML writes it: 12040 is 12.4.
	CUDA int
	// GPUs are all the machine's, in NVML's order.
	GPUs []NVMLDevice
	// Error is what nvmlInit returned, such as 9 for a driver that isn't loaded.
	Error int
}

// NVMLDevice is one GPU as NVML lists it: its Name, its Capability as "8.6", and its UUID.
// Error is NVML's code, if it gives no handle for the GPU.
type NVMLDevice = model.NVMLDevice

// GPUs returns the GPUs that CUDA_VISIBLE_DEVICES leaves visible, or none if they are unknown.
// Unless Search.GPUs or its variable names them, it needs Finder.NVML.
func (f Finder) GPUs() ([]GPU, error) {
	export := func(gpus []model.GPU) []GPU { return each(gpus, exportGPU) }
	return ask(f, export, func(s *session.Session) ([]model.GPU, *model.Problem) { return s.Inventory.GPUs(), nil })
}

// Driver returns the installed driver, or nil. It loads nothing, and doesn't run NVML.
func (f Finder) Driver() (*Driver, error) {
	return ask(f, same, func(s *session.Session) (*Driver, *model.Problem) {
		driver := s.Inventory.Driver()
		if driver.Path == "" {
			return nil, nil
		}
		return &Driver{driver.Path, string(driver.Version), string(driver.CUDA())}, nil
	})
}

func (f Finder) askNVML(path string) model.NVMLAnswer {
	if f.NVML == nil {
		return model.NVMLAnswer{}
	}
	return model.NVMLAnswer(f.NVML(path))
}
