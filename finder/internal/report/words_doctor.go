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
	case model.DriverTooOld:
		return oldDriverWords(r)
	case model.MissingDriverFile:
		return say("%s needs %s, a part of the driver that is not installed", r.NeededBy, r.Name).
			then("Install the rest of the NVIDIA driver. In a container, set NVIDIA_DRIVER_CAPABILITIES=all.")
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
	}
	return words{}
}

func releaseText(r model.Release) string { return r.Name + " " + string(r.Version) }

func wheelWords(reason model.Reason, cure model.Cure) words {
	switch r := reason.(type) {
	case model.Collision:
		w := say("%s and %s both install %s, so one has overwritten the other", releaseText(r.First), releaseText(r.Second), someOf(r.Paths))
		if r.OnTop != "" {
			w.cause += ". The files there now are those of " + r.OnTop
		}
		return w
	case model.CondaFilesGone:
		return say("conda still lists %s, but the files of %s are gone, as after \"pip uninstall\"", releaseText(r.Package), r.Distribution).
			then(unlessCured(cure, "Have conda install it again."))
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
