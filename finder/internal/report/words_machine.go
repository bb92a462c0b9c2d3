package report

import (
	"cmp"
	"fmt"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
)

func machineWords(reason model.Reason, cure model.Cure) words {
	const withOurs = `"cudapathfinder run --build -- COMMAND" builds with `
	switch r := reason.(type) {
	case model.DriverFails:
		return driverFailsWords(r)
	case model.HiddenGPUs:
		return say("CUDA_VISIBLE_DEVICES=%.60q hides every GPU, and this machine has %d", r.Value, r.Count).
			then("Unset it, or list GPUs in it by their indexes from 0, each once, with commas between.")
	case model.ForeignDriverFile:
		return say("The loader would take %s, which is not from this machine's driver (%s)", fileText(r.File), r.Driver).
			then("Remove that file. It works only with the driver that it came with.")
	case model.MisnamedLibrary:
		return say("%s is really %s, under another release's name", r.Path, r.SOName).
			then("What was built for that name fails to load it, or misbehaves. Remove it, and install the release that is wanted.")
	case model.NoBuildCompiler:
		w := say("There are .cu files to compile, and neither CUDA_HOME nor PATH leads to an nvcc")
		if r.Elsewhere != "" {
			return w.then("If it needs one, " + withOurs + r.Elsewhere + ".")
		}
		return w.then(strings.TrimSpace("That matters only if it runs nvcc. " + unlessCured(cure, "NVIDIA's toolkit has one, and so has conda-forge.")))
	case model.OtherBuildCompiler:
		if r.Own.Part == model.NVCC && r.Own.Path != "" {
			return say("%s leads a build to %s, but this environment has %s", r.Variable, pieceText(r.Compiler), pieceText(r.Own)).
				then(withOurs + "the environment's own.")
		}
		return say("%s leads a build to %s, but this environment is for CUDA %d", r.Variable, pieceText(r.Compiler), r.CUDA).
			then(fmt.Sprintf("To build an extension, set CUDA_HOME to a toolkit of CUDA %d.", r.CUDA))
	case model.CannotTarget:
		advice := "It has dropped that GPU: use an older major."
		if r.First != "" {
			advice = fmt.Sprintf("That takes CUDA %s or later.", r.First)
		}
		return say("A build would run %s, which can't compile for %s", pieceText(r.Compiler), gpuText(r.GPU)).then(advice)
	case model.HostCompilerTooNew:
		return say("A build would run %s, which refuses GCC %d (%s)", pieceText(r.Compiler), r.Has, r.Path).
			then(fmt.Sprintf("Install GCC %d or older, and name it in CC, CXX and NVCC_CCBIN.", r.Newest))
	}
	return words{}
}

func driverFailsWords(r model.DriverFails) words {
	if r.CuInit.Works() {
		return say("CUDA starts, but NVML fails with error %d", r.NVML).
			then(strings.TrimSpace("So the GPUs are unknown, and nvidia-smi fails too. " + nvmlAdvice(r.NVML)))
	}
	var failures []string
	advice := nvmlAdvice(r.NVML)
	if r.CuInit != nil {
		failures, advice = append(failures, cuInitText(r.CuInit)), cmp.Or(advice, cuInitAdvice(r.CuInit.Code))
	}
	if r.NVML != 0 {
		failures = append(failures, fmt.Sprintf("NVML fails with error %d", r.NVML))
	}
	return say("The NVIDIA driver doesn't start: %s", strings.Join(failures, ", and ")).
		then(cmp.Or(advice, `See what nvidia-smi says, and the lines of the kernel's log that have "NVRM".`))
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
