package report

import (
	"fmt"
	"strings"

	"cudapathfinder/finder/internal/model"
)

func gpuWords(reason model.Reason, _ model.Cure) words {
	switch r := reason.(type) {
	case model.BadGPU:
		return say("%s=%.40q is not a GPU's compute capability: use one such as sm_86, 8.6 or 86", r.Setting, r.Value).
			then("To see a machine's, run there: nvidia-smi --query-gpu=compute_cap --format=csv")
	case model.BadDriver:
		return say("%s=%.40q is not a version of the NVIDIA driver: use one such as 535.104 or 580", r.Setting, r.Value).
			then("To see a machine's, run there: nvidia-smi --query-gpu=driver_version --format=csv")
	case model.NoCodeForGPU:
		return noCodeWords(r)
	case model.CompressedTooNew:
		return say("%s", Cause(r.NoCodeForGPU)).
			then(fmt.Sprintf("Compile it with CUDA 12's --compress-mode=speed, or require driver %d.", r.TooNew.Minimum))
	case model.MajorDropsGPU:
		return droppedWords(r)
	case model.IgnoredCode:
		ignored, left := "machine code", "PTX"
		if r.PTX {
			ignored, left = left, ignored
		}
		return say("%s=1 has the driver ignore all %s, and some kernels have no %s for this GPU", r.Variable, ignored, left).then("Unset it.")
	case model.CodeInPart:
		return inPartWords(r)
	case model.CodeToCompile:
		return toCompileWords(r)
	}
	return words{}
}

func noCodeWords(r model.NoCodeForGPU) words {
	holder, replace := r.Subject, "a build of it"
	if r.Library != nil {
		holder, replace = fmt.Sprintf("%s would get %s, which", r.Subject, fileText(*r.Library)), "a release of that library"
	}
	target := r.GPU.Capability.Target()
	w := say("%s has no code for %s. It serves: %s", holder, gpuText(r.GPU), ServedGPUs(r.Served))
	advice := []string{fmt.Sprintf(`Install %s that serves %s, or it fails with "no kernel image is available".`, replace, target)}
	if r.TooNew.Driver != "" {
		w = say("%s has no code for %s but %s", holder, gpuText(r.GPU), tooNewText(r.TooNew))
		instead := "has machine code for " + target
		if r.TooNew.ISA == "" {
			instead = `an older nvcc made, or it fails with "device kernel image is invalid"`
		}
		advice = []string{fmt.Sprintf("%s Or install %s that %s. With a newer driver, it serves: %s.", updateText(r.TooNew), replace, instead, ServedGPUs(r.Served))}
	}
	if r.Optional {
		advice = []string{"That matters only if it calls that library on this GPU."}
	}
	return w.then(strings.Join(advice, " ") + otherGPUsText(r.GPU, r.OthersRun))
}

// otherGPUsText is advice for a machine with several sorts of GPU. It starts with a space, unless it is empty.
func otherGPUsText(gpu model.GPU, othersRun bool) string {
	switch {
	case gpu.Guessed:
		return " CUDA_VISIBLE_DEVICES may mean another of the GPUs here. To be sure, give it a GPU's UUID, from nvidia-smi -L."
	case othersRun:
		return " To use only the other GPUs, name them in CUDA_VISIBLE_DEVICES."
	}
	return ""
}

func droppedWords(r model.MajorDropsGPU) words {
	advice := fmt.Sprintf("Use builds for CUDA %d.", r.Last)
	if r.Last == 0 {
		advice = "It needs a CUDA that is older than any that cudapathfinder knows."
	}
	return say("CUDA %d has dropped %s, and no driver changes that", r.CUDA, gpuText(r.GPU)).then(advice + otherGPUsText(r.GPU, r.OthersRun))
}

func tooNewText(code model.TooNewCode) string {
	if code.ISA == "" {
		return fmt.Sprintf("code in a compression that driver %s can't read", code.Driver)
	}
	return fmt.Sprintf("PTX %s, which driver %s can't compile", code.ISA, code.Driver)
}

func updateText(code model.TooNewCode) string {
	if code.Minimum == 0 {
		return "Update the driver."
	}
	return fmt.Sprintf("Update the driver to %d or later.", code.Minimum)
}

func inPartWords(r model.CodeInPart) words {
	w := say("%s has no code for %s in %d of its %d modules", r.Subject, gpuText(r.GPU), r.Modules-r.Served, r.Modules)
	if len(r.Without) > 0 {
		w.cause += ", among them all of " + someOf(r.Without)
	}
	advice := `That is harmless if those are meant for other GPUs. If not, they fail with "no kernel image is available".`
	if r.Disjoint {
		advice = `No GPU is served by all of them, which points to a fault in its build. Those fail with "no kernel image is available".`
	}
	if r.TooNew.Driver != "" {
		advice += fmt.Sprintf(" Some have %s. %s", tooNewText(r.TooNew), updateText(r.TooNew))
	}
	return w.then(advice)
}

func toCompileWords(r model.CodeToCompile) words {
	w := say("%s runs on %s through PTX, which the driver must compile", r.Subject, gpuText(r.GPU))
	if len(r.Libraries) > 0 {
		w = say("%s would get CUDA libraries that run on %s through PTX, which the driver must compile: %s", r.Subject, gpuText(r.GPU), strings.Join(r.Libraries, ", "))
	}
	return w.then("The first use is slow. The driver keeps the result, as far as CUDA_CACHE_MAXSIZE allows.")
}
