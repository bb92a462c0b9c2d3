package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/envvar"
	"cudapathfinder/finder/internal/model"
)

// These rules judge what NVML and cuInit answered.
var startupRules = []Rule{
	{"hidden-gpus", InDriver, ofThisDriver(hiddenGPUs)},
	{"driver-fails", InDriver, ofThisDriver(driverThatDoesNotStart)},
}

func wasAsked(fs *facts.Facts) bool { return fs.Inv.Driver().Path != "" && fs.Inv.GivenGPUs() == nil }

// hiddenGPUs finds a CUDA_VISIBLE_DEVICES that leaves none, such as "1" on a machine with one GPU.
func hiddenGPUs(fs *facts.Facts) []Finding {
	if !wasAsked(fs) || fs.Inv.HiddenGPUs() == 0 || fs.CuInit.Works() {
		return nil
	}
	words := model.Say("CUDA_VISIBLE_DEVICES=%.60q hides every GPU, and this machine has %d", fs.Inv.Process.Getenv(envvar.VisibleDevices), fs.Inv.HiddenGPUs()).
		Then("Unset it, or list GPUs in it by their indexes from 0, each once, with commas between.")
	return one(problem(words).explains(cuInitError(catalog.CUDANoDevice), cuInitError(catalog.CUDAInvalidDevice)))
}

// driverThatDoesNotStart finds an error from NVML or cuInit, such as 999 where nvidia_uvm isn't loaded.
func driverThatDoesNotStart(fs *facts.Facts) []Finding {
	if !wasAsked(fs) {
		return nil
	}
	nvml, answer := fs.Inv.NVML().Error, fs.CuInit
	if nvml == 0 && (answer == nil || answer.Works()) {
		return nil
	}
	f := remarkIf(!stopsCUDA(nvml, answer), startupWords(nvml, answer)).about(driverStart, nvmlError(nvml))
	if answer != nil && answer.Answered {
		f = f.about(cuInitError(answer.Code))
	} else if answer != nil {
		f = f.about(cuInitUnanswered)
	}
	return one(f)
}

// stopsCUDA reports whether a failure is known to stop programs. NVML may fail where CUDA works, as on a Jetson,
// and cuInit may be slow on a machine with many GPUs.
func stopsCUDA(nvml int, answer *model.CuInitAnswer) bool {
	if answer != nil && !answer.TimedOut {
		return !answer.Works()
	}
	return slices.Contains([]int{catalog.NVMLDriverNotLoaded, catalog.NVMLNoPermission, catalog.NVMLBlocked, catalog.NVMLVersionMismatch}, nvml)
}

func startupWords(nvml int, answer *model.CuInitAnswer) model.Words {
	advice := nvmlAdvice(nvml)
	if answer.Works() {
		return model.Say("CUDA starts, but NVML fails with error %d", nvml).Then("So the GPUs are unknown, and nvidia-smi fails too. %s", advice)
	}
	var failures []string
	if answer != nil {
		failures, advice = append(failures, cuInitText(answer)), cmp.Or(advice, cuInitAdvice(answer.Code))
	}
	if nvml != 0 {
		failures = append(failures, fmt.Sprintf("NVML fails with error %d", nvml))
	}
	return model.Say("The NVIDIA driver doesn't start: %s", strings.Join(failures, ", and ")).
		Then("%s", cmp.Or(advice, `See what nvidia-smi says, and the lines of the kernel's log that have "NVRM".`))
}

func cuInitText(answer *model.CuInitAnswer) string {
	switch {
	case answer.Unloadable != "":
		return "its library can't be used (" + answer.Unloadable + ")"
	case answer.TimedOut:
		return "cuInit doesn't return in time"
	case !answer.Answered:
		return fmt.Sprintf("cuInit ends the process, with status %d", answer.Status)
	case answer.Name != "":
		return fmt.Sprintf("cuInit returns %d (%s)", answer.Code, answer.Name)
	}
	return fmt.Sprintf("cuInit returns %d", answer.Code)
}

const (
	elsewhereAdvice = " On a login node, give the compute node's --gpu and --driver."
	mismatchAdvice  = "Its libraries and its kernel module are of different releases. If the driver was just updated, reboot."
)

func nvmlAdvice(code int) string {
	switch code {
	case catalog.NVMLDriverNotLoaded:
		return "Its kernel module isn't loaded. After an update, reboot. If that doesn't help, reinstall the driver for this kernel, " +
			"and see whether Secure Boot refuses the module." + elsewhereAdvice
	case catalog.NVMLNoPermission:
		return "This user may not open /dev/nvidia*. Join the group that owns those files."
	case catalog.NVMLBlocked:
		return "The system blocks access to the GPU. Ask for a GPU in the job, or pass one into the container."
	case catalog.NVMLVersionMismatch:
		return mismatchAdvice
	case catalog.NVMLGPUIsLost:
		return "A GPU has fallen off the bus. Power the machine off and on."
	case catalog.NVMLUnderpowered:
		return "A GPU's power cables are not all connected."
	}
	return ""
}

func cuInitAdvice(code int) string {
	switch code {
	case catalog.CUDANoDevice:
		return "It sees no GPU. Check nvidia-smi and CUDA_VISIBLE_DEVICES. In a container or a job, ask for a GPU." + elsewhereAdvice
	case catalog.CUDAInvalidDevice:
		return "CUDA_VISIBLE_DEVICES may name a GPU twice, or one of the GPUs may have failed."
	case catalog.CUDAUnknown:
		return "As a rule the module nvidia_uvm isn't loaded, or didn't survive a suspend. Load it again, or reboot. A container needs /dev/nvidia-uvm."
	case catalog.CUDADriverMismatch:
		return mismatchAdvice
	case catalog.CUDACompatUnsupported:
		return "The library is newer than its kernel module, which this GPU doesn't allow. Reboot after an update, or remove the cuda-compat package."
	case catalog.CUDASystemNotReady, catalog.CUDANotInitialized:
		return "On a machine with NVSwitch, start nvidia-fabricmanager, of the driver's own version. Elsewhere, see what nvidia-smi says."
	case catalog.CUDAMPSUnreachable:
		return "The MPS daemon doesn't answer. Restart it, or correct CUDA_MPS_PIPE_DIRECTORY."
	case catalog.CUDAStubLibrary:
		return "The library is a stub, which serves only for linking. Remove it from the loader's path."
	case catalog.CUDAOutOfMemory:
		return "It reserves a great deal of address space. Lift any limit on that (ulimit -v)."
	case catalog.CUDAOperatingSystem:
		return "The system refused it a call, as a sandbox may. It needs /dev/nvidia* and /proc."
	}
	return ""
}
