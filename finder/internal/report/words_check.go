package report

import (
	"fmt"
	"strconv"
	"strings"

	"cudapathfinder/finder/internal/model"
)

func archiveWords(reason model.Reason, _ model.Cure) words {
	switch r := reason.(type) {
	case model.NotAWheel:
		if r.Found > 1 {
			return say("It is not a wheel: it has more than one .dist-info folder")
		}
		return say("It is not a wheel: it has no NAME-VERSION.dist-info/METADATA")
	case model.BadArchive:
		return badArchiveWords(r)
	}
	return words{}
}

func badArchiveWords(r model.BadArchive) words {
	switch r.Flaw {
	case model.ArchiveUnreadable:
		return say("It can't be read: %s", r.Detail)
	case model.EntryEscapes:
		return say("Its entry %s would be installed outside the package's folder", r.Detail)
	case model.EntryEncoded:
		return say("Its entry %s is encrypted, or compressed by a method other than deflate", r.Detail)
	case model.EntryTooLarge:
		return say("Its entry %s is larger than the limit of %s bytes", r.Detail, r.Limit)
	case model.EntryNameTooLong:
		return say("The name of its entry %s... is longer than the limit of %s characters", r.Detail, r.Limit)
	case model.ArchiveTooLarge:
		return say("Unpacked, it is larger than the limit of %s bytes", r.Limit)
	case model.TooManyEntries:
		return say("It has more than the limit of %s entries", r.Limit)
	case model.ArchiveDamaged:
	}
	return say("It is damaged, or not a zip archive: %s", r.Detail).then("Build it or download it again.")
}

func declarationWords(reason model.Reason, _ model.Cure) words {
	switch r := reason.(type) {
	case model.NotDeclared:
		return say("%s needs %s, which the wheel doesn't require", useText(r.WheelUse), r.Requirement).
			then("Add that to its dependencies. If users may bring their own CUDA, put it under an extra.")
	case model.LeftToUsers:
		return say("%s is left to users to install", useText(r.WheelUse)).
			then("An extra that requires " + r.Requirement + " would get it for them.")
	case model.LeftToDependency:
		return say("%s isn't declared, but may come with %s", useText(r.WheelUse), r.Dependency).
			then("To be sure of it, require " + r.Requirement + ".")
	case model.NoWheelToDeclare:
		return say("%s is in no known wheel for this platform, so users must install it themselves", useText(r.WheelUse))
	case model.WrongRelease:
		w := say("%s is not in %s, which the wheel requires", useText(r.WheelUse), r.Declared)
		if r.Requirement == "" {
			return w
		}
		return w.then("Require " + r.Requirement + " in its place.")
	case model.LooseMinimum:
		return say("%s must have %s, but %s allows releases that lack it", useText(r.WheelUse), r.Symbol, r.Declared).
			then("Require " + r.Requirement + ".")
	case model.ImportsUndeclared:
		return say("%s imports %s, which the wheel doesn't require", r.By, r.Module).then("Add it to the wheel's dependencies.")
	case model.RequiresOtherMajor:
		return say("The wheel requires %s, which is for %s, but its binaries link %s", r.Declared, cudaText(r.For), cudaText(r.Built)).
			then("Require the build for " + cudaText(r.Built) + " in its place.")
	}
	return words{}
}

// useText is the subject of a sentence, such as "libcublas.so.12, linked by pkg/_core.so,".
func useText(use model.WheelUse) string {
	verb := "linked"
	switch use.Evidence {
	case model.Called:
		verb = "called"
	case model.Named:
		verb = "named"
	case model.Linked, model.Required:
	}
	return fmt.Sprintf("%s, %s by %s,", use.Library, verb, someOf(use.By))
}

func cudaText(majors []int) string {
	if len(majors) == 0 {
		return "another CUDA"
	}
	var numbers []string
	for _, major := range majors {
		numbers = append(numbers, strconv.Itoa(major))
	}
	return "CUDA " + listText(numbers)
}

func builtBinaryWords(reason model.Reason, _ model.Cure) words {
	const useOrigin = "Start the entry with $ORIGIN, or drop it, as patchelf --remove-rpath does."
	switch r := reason.(type) {
	case model.NeverLoaded:
		advice := "Link it with -l" + strings.Replace(r.Library, "nvml", "nvidia-ml", 1) + ", or import the module with cudapathfinder.import_extension."
		if r.Through != "" {
			return say("%s calls %s without linking %s, and so relies on %s to bring it in", r.Binary, someOf(r.Symbols), r.Library, r.Through).then(advice)
		}
		return say("%s calls %s, but %s is neither linked nor preloaded", r.Binary, someOf(r.Symbols), r.Library).then(advice)
	case model.NotReached:
		return notReachedWords(r)
	case model.LinksOutside:
		return say("The wheel lacks %s, linked by %s", fewText(r.Libraries), someOf(r.By)).
			then("Unless a repair copies that in, or a dependency loads it, users must have it on their system.")
	case model.AsksExecStack:
		return say("glibc 2.41 and later refuse %s, which asks for an executable stack", someOf(r.Binaries)).then("Link with -Wl,-z,noexecstack.")
	case model.TwoMajorsLinked:
		return say("%s brings in %s and %s, which belong to different CUDA majors", r.Binary, r.First, r.Second).
			then("Build it, and the libraries that it links, with one toolkit.")
	case model.BuildRunPath:
		return say("%s, a folder of the build machine, is on the run path of %s", r.Folder, someOf(r.By)).then(useOrigin)
	case model.SystemRunPath:
		return say("The run path of %s has %s, so the system's libraries may be loaded in place of a wheel's", someOf(r.By), strings.Join(r.Folders, ", "))
	case model.RelativeRunPath:
		return say("The run path of %s has the entry %q, which the loader takes from the working directory", someOf(r.By), r.Folder).then(useOrigin)
	case model.ForOtherPlatform:
		if r.AreAll {
			return say("The wheel is tagged for %s/%s, but none of its libraries is built for that: %s", r.OS, r.Arch, someOf(r.Paths))
		}
		return say("What isn't built for %s/%s was not checked: %s", r.OS, r.Arch, someOf(r.Paths))
	}
	return words{}
}

func notReachedWords(r model.NotReached) words {
	w := say("The loader won't find %s for %s, as no run path leads to NVIDIA's wheels", fewText(r.Libraries), someOf(r.By))
	if r.IsUnsure {
		w.cause += ". The package or a dependency may load that first, which is not verified"
		return w.then(`To see, install the wheel and run "cudapathfinder doctor".`)
	}
	w.cause += ", and nothing preloads them"
	return w.then("Import the module with cudapathfinder.import_extension, and require cudapathfinder.")
}

func builtCodeWords(reason model.Reason, _ model.Cure) words {
	switch r := reason.(type) {
	case model.GPUNotServed:
		target := r.GPU.Capability.Target()
		return say("%s", Cause(r.NoCodeForGPU)).
			then(fmt.Sprintf("Compile it with -gencode arch=compute_%s,code=%s too.", strings.TrimPrefix(target, "sm_"), target))
	case model.NoCommonGPU:
		return say("No GPU is served by all the modules of %s, which has %s", r.Code.Path, moduleCounts(r.Code)).
			then("Compile every source, and every static library that it links, for the same architectures.")
	}
	return words{}
}

func moduleCounts(code model.Code) string {
	var counts []string
	for _, target := range targetNames(code) {
		counts = append(counts, fmt.Sprintf("%d for %s", code.Targets[target], target))
	}
	return strings.Join(counts, ", ")
}
