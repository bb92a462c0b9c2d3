package doctor

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/envvar"
	"cudapathfinder/finder/internal/model"
)

// checkStart judges what NVML and cuInit answered. Earlier are the findings about the driver's files,
// one of which may have told the cause.
func (e driverCheck) checkStart(earlier []*finding) {
	if e.inv.Driver().Path == "" || e.inv.Driver().Given || e.inv.GivenGPUs() != nil {
		return
	}
	failure := model.DriverFails{NVML: e.inv.NVML().Error, CuInit: e.cuInit}
	if count := e.inv.HiddenGPUs(); count > 0 && !e.cuInit.Works() {
		e.found.problem("hidden-gpus", model.HiddenGPUs{Value: e.inv.Process.Getenv(envvar.VisibleDevices), Count: count})
		if e.cuInit.Returned(catalog.CUDANoDevice) || e.cuInit.Returned(catalog.CUDAInvalidDevice) {
			return
		}
	}
	if failure.NVML == 0 && (e.cuInit == nil || e.cuInit.Works()) {
		return
	}
	isCause := func(f *finding) bool { return !f.Remark && explainsFailure(f.Reason, failure) }
	if !slices.ContainsFunc(earlier, isCause) {
		e.found.add("driver-fails", !stopsCUDA(failure), failure)
	}
}

// stopsCUDA reports whether a failure is known to stop programs. NVML may fail where CUDA works, as on a Jetson,
// and cuInit may be slow on a machine with many GPUs.
func stopsCUDA(failure model.DriverFails) bool {
	if failure.CuInit != nil && !failure.CuInit.TimedOut {
		return !failure.CuInit.Works()
	}
	return slices.Contains([]int{catalog.NVMLDriverNotLoaded, catalog.NVMLNoPermission, catalog.NVMLBlocked, catalog.NVMLVersionMismatch}, failure.NVML)
}

// explainsFailure reports whether a fault in the driver's files accounts for its failure to start.
func explainsFailure(fault model.Reason, failure model.DriverFails) bool {
	answer := failure.CuInit
	switch fault.(type) {
	case model.KernelMismatch, model.CompatDriver:
		return failure.NVML == catalog.NVMLVersionMismatch || answer.Returned(catalog.CUDADriverMismatch) || answer.Returned(catalog.CUDACompatUnsupported)
	case model.ForeignDriverFile:
		return failure.NVML == catalog.NVMLVersionMismatch
	case model.StubsOnPath, model.StubAsDriver:
		return answer.Returned(catalog.CUDAStubLibrary)
	case model.DamagedDriver, model.UnreachedDriver:
		return answer != nil && !answer.Answered
	case model.DriverUnderWSL:
		return true
	}
	return false
}
