package report

import (
	"cmp"
	"fmt"
	"strings"

	"cudapathfinder/finder/internal/model"
)

// FindingWords returns a finding's cause, and its advice, which may be empty.
func FindingWords(finding model.Finding) (cause, advice string) {
	w := wordsFor(finding.Reason, finding.Cure)
	return w.cause, strings.TrimSpace(w.advice + "\n" + briefCureAdvice(finding.Cure))
}

func driverWords(reason model.Reason, _ model.Cure) words {
	switch r := reason.(type) {
	case model.NoDriver:
		return say("No NVIDIA driver library was found, so nothing can run on a GPU here").
			then("Finding and compiling need none. In a container, pass the GPU in (docker run --gpus all).")
	case model.DamagedDriver:
		return say("%s", Cause(r.Flaw)).then("Reinstall the NVIDIA driver.")
	case model.DriverTooOld:
		return oldDriverWords(r)
	case model.KernelMismatch:
		return say("The driver's library %s is version %s, but its kernel module is %s", r.Library.Path, r.Library.Version, r.Kernel).
			then("If the driver was just updated, reboot. Otherwise remove that library, so that the kernel module's own is used.")
	case model.DriverUnderWSL:
		return say("%s is a Linux driver, which can't work under WSL, and may be loaded in place of %s", fileText(r.Stray), r.Own).
			then("Remove the package that installed it. Under WSL the driver comes from Windows.")
	case model.CompatDriver:
		if r.Newer != "" {
			return say("The compat driver %s comes ahead of the machine's newer driver (%s), so CUDA fails with error 803", fileText(r.Library), r.Newer).
				then(howToHide(r.Folder))
		}
		if r.Refused {
			return say("The compat driver %s doesn't serve this GPU, so CUDA fails with error 804", fileText(r.Library)).then(howToHide(r.Folder))
		}
		return say("The driver in use is the forward-compatibility one, %s", r.Library.Path).
			then("It works only on data-centre GPUs, Jetsons and some professional cards. If CUDA reports error 803 or 804: " + howToHide(r.Folder))
	case model.StubsOnPath:
		return say("%s holds stubs, which serve only for linking, and is on %s", r.Folder.Dir, r.Folder.Variable).then(howToHide(r.Folder))
	case model.StubAsDriver:
		return say("%s is a stub, which the loader would take for the driver", r.Path).then("Remove that file.")
	case model.UnreachedDriver:
		return say("The driver is in %s, where the loader doesn't look, so programs find no GPU", r.Folder).
			then("Add " + r.Folder + " to " + r.Variable + `, or start them with "cudapathfinder run -- COMMAND".`)
	case model.MissingDriverFile:
		const advice = "Install the rest of the NVIDIA driver. In a container, set NVIDIA_DRIVER_CAPABILITIES=all."
		if r.NeededBy == "" {
			return say("The driver lacks %s, without which %s fails", r.Name, r.Purpose).then(advice)
		}
		return say("%s needs %s, a part of the driver that is not installed", r.NeededBy, r.Name).then(advice)
	case model.PTXTooNew:
		return say("%s writes PTX that driver %s can't compile, as it is of CUDA %s", pieceText(r.Compiler), r.Driver, r.Reaches).
			then("Compile for the GPU itself (-arch=sm_XX), or update the driver.")
	}
	return words{}
}

func oldDriverWords(r model.DriverTooOld) words {
	w := say("CUDA %d needs driver %d, and this one is %s", r.CUDA, r.Minimum, r.Driver)
	if r.Path != "" {
		w = say("%s is for CUDA %d, which needs driver %d, and this one is %s", r.Path, r.CUDA, r.Minimum, r.Driver)
	}
	advice := fmt.Sprintf("Update the NVIDIA driver to %d or later.", r.Minimum)
	if r.Newest != 0 {
		advice += fmt.Sprintf(" Or use a build for CUDA %d.", r.Newest)
	}
	return w.then(advice)
}

func howToHide(folder model.LoaderFolder) string {
	if folder.Variable != "" {
		return "Take " + folder.Dir + " out of " + folder.Variable + "."
	}
	return "Remove the package that installed it, or take " + folder.Dir + " out of /etc/ld.so.conf.d and run ldconfig."
}

// unlessCured returns advice only where there is no command.
func unlessCured(cure model.Cure, advice string) string {
	if len(cure.Commands) > 0 {
		return ""
	}
	return advice
}

func libraryWords(reason model.Reason, cure model.Cure) words {
	switch r := reason.(type) {
	case model.BrokenInstall:
		w := say("%s", Cause(r.Reason))
		if r.Folder != "" {
			w.advice = "Remove the files in " + r.Folder + " that belong to it, and install one release of it again."
		}
		return w
	case model.MissingDependencies:
		return lackingWords([]string{fileText(r.NeededBy)}, r.Names).then(unlessCured(cure, "Install that beside it."))
	case model.UnfitPair:
		return say("%s", Cause(r.Reason)).then(unlessCured(cure, "Install both from one release."))
	case model.MixedFamily:
		return say("%s and %s belong together, but are of different releases", fileText(r.First), fileText(r.Second))
	case model.ForeignPart:
		return say("%s has no %s, and may open %s, which is of another release", fileText(r.Library), r.Name, fileText(r.Part)).
			then("A preload can't prevent that. " + howToHide(r.Folder))
	case model.Shadowed:
		return shadowWords(r)
	}
	return words{}
}

func shadowWords(r model.Shadowed) words {
	w := say("Without a preload, the loader would take %s in place of %s", fileText(r.Other), fileText(r.Own))
	if len(r.More) > 0 {
		w.cause += ", and likewise " + strings.Join(r.More, ", ")
	}
	const remedy = `"cudapathfinder run -- COMMAND" puts the right copies first.`
	if r.Folder.Dir == "" {
		return w.then("If a package fails for that, " + remedy)
	}
	return w.then(howToHide(r.Folder) + " Or else " + remedy)
}

func releaseText(r model.Release) string { return r.Name + " " + string(r.Version) }

func wheelWords(reason model.Reason, _ model.Cure) words {
	switch r := reason.(type) {
	case model.Collision:
		return say("%s and %s both install %s, so one has overwritten the other", releaseText(r.First), releaseText(r.Second), someOf(r.Paths))
	case model.Placeholder:
		return say("%s is a placeholder, with nothing of CUDA in it. The real wheel for CUDA %d is %s", releaseText(r.Wheel), r.CUDA, r.Real)
	case model.DamagedWheel:
		var troubles []string
		if len(r.Missing) > 0 {
			troubles = append(troubles, "it has lost "+someOf(r.Missing))
		}
		if len(r.Changed) > 0 {
			troubles = append(troubles, "its RECORD gives another size for "+someOf(r.Changed))
		}
		return say("%s is damaged: %s", releaseText(r.Wheel), strings.Join(troubles, ", and "))
	}
	return words{}
}

func pieceText(p model.ToolchainPiece) string {
	titles := [...]string{
		model.NVCC: "nvcc", model.PTXAS: "ptxas", model.NVVM: "NVVM", model.NVRTC: "NVRTC", model.Runtime: "the runtime",
		model.RuntimeHeaders: "the runtime's headers", model.CompilerHeaders: "the compiler's headers",
	}
	return fmt.Sprintf("%s %s (%s)", titles[p.Part], cmp.Or(p.Release, "of an unknown release"), p.Path)
}

func toolchainWords(reason model.Reason, _ model.Cure) words {
	switch r := reason.(type) {
	case model.CompilerMismatch:
		return say("%s doesn't match %s, and CUB, among others, refuses such a pair", pieceText(r.Compiler), pieceText(r.Other))
	case model.AssemblerMismatch:
		return say("%s doesn't match %s, which refuses the PTX of any newer release", pieceText(r.NVVM), pieceText(r.PTXAS))
	case model.HeadersMismatch:
		w := say("%s would compile against %s", pieceText(r.NVRTC), pieceText(r.Headers))
		if r.Outside {
			w.cause += ", because this environment has none of its own"
		}
		return w
	}
	return words{}
}

func variableWords(reason model.Reason, _ model.Cure) words {
	switch r := reason.(type) {
	case model.StaleRoot:
		if r.Fault == model.HoldsNothing {
			return say("%s names %s, which holds nothing of CUDA", r.Variable, r.Path).then(howToUnset(r.Variable, r.Windows))
		}
		return say("%s names %s: %s", r.Variable, r.Path, Skip(model.Skip{Fault: r.Fault})).then(howToUnset(r.Variable, r.Windows))
	case model.StaleOverride:
		return words{Cause(r.Problem.Reason), Advice(r.Problem)}
	case model.StaleMajor:
		return say("%s asks for CUDA %d, which is not installed", r.Variable, r.CUDA).then(howToUnset(r.Variable, r.Windows))
	case model.RootsDiffer:
		return say("CUDA_HOME (%s) and CUDA_PATH (%s) differ, and programs disagree on which to follow", r.Home, r.Path).then("Set both to the same folder.")
	case model.StaleEntry:
		return say("%s has %s, which does not exist", r.Folder.Variable, r.Folder.Dir).then(howToHide(r.Folder))
	}
	return words{}
}

func howToUnset(name string, windows bool) string {
	if windows {
		return "Correct it, or remove it in the system's settings."
	}
	return `Correct it, or run "unset ` + name + `".`
}
