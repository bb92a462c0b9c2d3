package catalog

import "strings"

// The errors of NVML that have a usual cause.
const (
	NVMLNoPermission    = 4
	NVMLUnderpowered    = 8
	NVMLDriverNotLoaded = 9
	NVMLGPUIsLost       = 15
	NVMLBlocked         = 17
	NVMLVersionMismatch = 18
)

// The errors of cuInit that have a usual cause.
const (
	CUDAOutOfMemory       = 2
	CUDANotInitialized    = 3
	CUDAStubLibrary       = 34
	CUDANoDevice          = 100
	CUDAInvalidDevice     = 101
	CUDAOperatingSystem   = 304
	CUDASystemNotReady    = 802
	CUDADriverMismatch    = 803
	CUDACompatUnsupported = 804
	CUDAMPSUnreachable    = 805
	CUDAUnknown           = 999
)

// RefusesCompat reports whether a GPU's name is that of a consumer card, which no forward-compatibility driver serves.
func RefusesCompat(name string) bool {
	return strings.Contains(name, "GeForce") || strings.Contains(name, "TITAN")
}
