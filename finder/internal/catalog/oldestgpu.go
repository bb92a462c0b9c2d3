package catalog

// GPUSupport is the oldest GPU that a CUDA major has code for, and can compile for.
type GPUSupport struct {
	CUDA int
	// Major and Minor are that GPU's compute capability.
	Major, Minor int
	// LastDriverBelow is the last branch of the driver that runs any older GPU.
	LastDriverBelow int
}

// oldestGPUs is in order of age. CUDA 12 dropped Kepler, and CUDA 13 Maxwell, Pascal and Volta.
var oldestGPUs = []GPUSupport{{11, 3, 5, 470}, {12, 5, 0, 470}, {13, 7, 5, 580}}

// OldestGPUFor returns what a major supports. A future major supports no more than today's newest, and
// one from before the catalog supports any GPU.
func OldestGPUFor(cuda int) (support GPUSupport) {
	for _, each := range oldestGPUs {
		if each.CUDA <= cuda {
			support = each
		}
	}
	return support
}

// Drops reports whether a compute capability is older than the oldest GPU.
func (s GPUSupport) Drops(major, minor int) bool {
	return major < s.Major || major == s.Major && minor < s.Minor
}

// MayDropWith reports whether a branch of the driver runs some GPU that is older than the oldest.
func (s GPUSupport) MayDropWith(driver int) bool { return driver < s.LastDriverBelow+branchWidth }
