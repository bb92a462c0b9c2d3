package report

import (
	"fmt"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/envvar"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/model"
)

func flawWords(reason model.Reason, _ model.Cure) words {
	switch r := reason.(type) {
	case model.Unreadable:
		return say("%s can't be read: %s", r.Path, host.Reason(r.Err))
	case model.Damaged:
		return say("%s can't be loaded: %s", r.Path, host.Reason(r.Err))
	case model.WrongOS:
		return say("%s is built for another operating system", r.Path)
	case model.WrongCPU:
		return say("%s is built for another CPU (%s, not %s)", r.Path, r.Has, r.Want)
	case model.NotShared:
		return say("%s is not a shared library", r.Path)
	case model.Stub:
		return say("%s is a stub, which serves only for linking", r.Path)
	case model.NotRegular:
		return say("%s is not a regular file", r.Path)
	case model.Impostor:
		return say("%s is really %s", r.Path, r.SOName)
	}
	return words{}
}

const restart = "A loaded library can't be replaced. Restart the process, and preload before whatever loads that copy."

func misfitWords(reason model.Reason, _ model.Cure) words {
	switch r := reason.(type) {
	case model.TooOld:
		if r.File.Loaded {
			return say("the already loaded %s is older than %s", fileText(r.File), r.Minimum).then(restart)
		}
		return say("%s is older than %s", fileText(r.File), r.Minimum)
	case model.OutOfRange:
		if r.File.Loaded {
			return say("the already loaded %s is not in the range %s", fileText(r.File), r.Range).then(restart)
		}
		return say("%s is not in the range %s", fileText(r.File), r.Range)
	case model.Outranked:
		return outrankedWords(r.By)
	case model.SplitFamily:
		return say("%s must come from the same folder as %s", r.Path, r.Other)
	case model.MissingSymbols:
		return symbolWords(r)
	case model.UndefinedSymbols:
		return undefinedWords(r)
	case model.ExecStack:
		return say("%s asks for an executable stack, which glibc refuses from 2.41", fileText(r.File)).
			then("Install a later release of it, or set GLIBC_TUNABLES=glibc.rtld.execstack=2.")
	case model.OldRuntime:
		return say("%s needs %s, which %s lacks", r.Path, r.Version, r.Runtime).
			then("It was built for a newer system. Install an older release of it, or use a newer " + r.RuntimeName + ".")
	}
	return words{}
}

func outrankedWords(by model.Preference) words {
	switch by {
	case model.ForNewer:
		return say("the calling package requires a newer version")
	case model.ForNoExecStack:
		return say("it asks for an executable stack, which this glibc refuses")
	}
	return say("another CUDA major is preferred")
}

func symbolWords(r model.MissingSymbols) words {
	library := fileText(r.Library)
	if r.Library.Loaded {
		library = "the already loaded " + library
	}
	w := say("%s needs %s, which %s lacks", fileText(r.NeededBy), someOf(r.Symbols), library)
	switch {
	case r.Driver:
		return w.then("Update the NVIDIA driver.")
	case r.Library.Loaded:
		return w.then(restart)
	}
	return w
}

// undefinedWords names each other distribution that the file links, or failing that each library.
func undefinedWords(r model.UndefinedSymbols) words {
	var owners, files []string
	for _, file := range r.Linked {
		files = append(files, fileText(file))
		if owner := releaseText(file.Owner); file.Owner.Name != "" && file.Owner != r.NeededBy.Owner && !slices.Contains(owners, owner) {
			owners = append(owners, owner)
		}
	}
	needs := fileText(r.NeededBy) + " needs " + someOf(r.Symbols)
	switch {
	case owners != nil:
		return say("%s, which the libraries of %s lack", needs, listText(owners))
	case len(files) == 1:
		return say("%s, which %s lacks", needs, files[0])
	}
	return say("%s, which none of its libraries has", needs)
}

func failureWords(reason model.Reason, _ model.Cure) words {
	switch r := reason.(type) {
	case model.Missing:
		return words{missingCause(r), missingAdvice(r)}
	case model.BadOverride:
		return overrideWords(r)
	case model.MajorConflict:
		if r.IsOneBinarys() {
			return say("%s links %s and %s, which belong to different CUDA majors", r.First.Subject, r.First.Link, r.Second.Link).
				then("Install another build of it, or build it with one toolkit.")
		}
		return say("%s means CUDA %d, but %s means CUDA %d", decider(r.First, ","), r.First.Number, decider(r.Second, ","), r.Second.Number).
			then("One call serves one CUDA major.")
	case model.NoBuildRuns:
		return buildsWords(r)
	case model.LoaderRefused:
		return refusalWords(r)
	}
	return words{}
}

func missingCause(r model.Missing) string {
	what := Target(r.Target)
	if r.CUDA != 0 && r.Target.Component != "" && !r.Target.Driver && r.Target.FileName == "" {
		what += fmt.Sprintf(" for CUDA %d", r.CUDA)
	}
	cause := what + " was not found"
	if r.NeededBy != "" {
		cause = r.NeededBy + " needs " + what + ", which was not found"
	}
	if r.Beside != "" {
		cause += " beside " + r.Beside
	}
	if r.Nearest != nil {
		cause += ": " + Cause(r.Nearest.Reason)
	}
	if r.MajorFrom != "" {
		cause += fmt.Sprintf(", and %s is for CUDA %d", r.MajorFrom, r.CUDA)
	}
	return cause
}

func missingAdvice(r model.Missing) string {
	switch {
	case r.Target.Driver:
		return "Install the NVIDIA driver: no wheel or conda package has it. In a container, pass the GPU in (docker run --gpus all)."
	case !r.Shipped:
		return "NVIDIA doesn't ship it for this operating system."
	case r.Target.Component == "" && r.NeededBy != "":
		return "Install the package that has it, or put its folder on " + r.LibraryPath + " before the process starts."
	case r.Target.Component == "":
		return "Install the package that has it, or say where it is with roots= or " + envvar.Roots + "."
	}
	return ""
}

func overrideWords(r model.BadOverride) words {
	switch r.Fault {
	case model.NotAbsolute:
		return say("%s=%s is not an absolute path", r.Variable, r.Path)
	case model.DoesNotExist:
		return say("%s=%s does not exist", r.Variable, r.Path)
	}
	return say("%s=%s does not hold %s", r.Variable, r.Path, Target(r.Target))
}

// decider names what settled a major. A relative clause is closed with the given text.
func decider(major model.Major, closing string) string {
	switch major.By {
	case model.ByArgument:
		return fmt.Sprintf("cuda=%d", major.Number)
	case model.ByBinary:
		return major.Subject + ", which links " + major.Link + closing
	case model.ByBeside:
		return "beside=" + major.Subject
	case model.ByCaller:
		return "the calling package " + major.Subject
	case model.ByLoaded:
		return "the loaded " + major.Subject
	case model.BySearchOrder:
		return "the first copy that was found, " + major.Subject
	}
	return major.Subject
}

const noBuildRuns = "no build would run here:"

func causeAndCure(problem *model.Problem) string {
	var b strings.Builder
	writeCauseAndCure(&b, problem)
	return strings.TrimSuffix(b.String(), "\n")
}

func buildsWords(r model.NoBuildRuns) words {
	var causes, advice []string
	for _, build := range r.Builds {
		for _, problem := range build.Problem.All() {
			cause := Cause(problem.Reason)
			if !strings.Contains(cause, build.Path) {
				cause = build.Path + ": " + cause
			}
			causes = append(causes, cause)
		}
		if text := Advice(build.Problem); text != "" && !slices.Contains(advice, text) {
			advice = append(advice, text)
		}
	}
	return say(noBuildRuns+"\n  %s", strings.Join(causes, ".\n  ")).then(strings.Join(advice, "\n"))
}

func refusalWords(r model.LoaderRefused) words {
	w := say("The loader refused %s: %s", r.Path, strings.TrimSuffix(strings.TrimSpace(r.Said), "."))
	if len(r.Kept) == 0 {
		return w.then("Nothing was loaded.")
	}
	return w.then("A load can't be undone, so these stay loaded:\n    " + strings.Join(r.Kept, "\n    "))
}

func warningWords(reason model.Reason, _ model.Cure) words {
	switch r := reason.(type) {
	case model.LoadedOtherMajor:
		return say("%s is for CUDA %d, not %d", r.Path, r.Has, r.Want).then("It is used because it, or another library of its family, was already loaded.")
	case model.LoadedFromElsewhere:
		return say("%s is paired with %s, which was already loaded from another folder and may be of another release", r.Path, r.Loaded)
	case model.GuessedMajor:
		return guessWords(r, "cuda=")
	case model.NotCallersMajor:
		return say("%s is built for CUDA %d, which is not all installed, so it gets %s, which is for CUDA %d", r.Package, r.Want, r.Path, r.Has).
			then(`"cudapathfinder doctor" gives the fix.`)
	case model.OlderThanRequired:
		return say("%s requires %s or later, but gets %s", r.Package, r.Minimum, fileText(r.File)).then(`"cudapathfinder doctor" gives the fix.`)
	case model.StubDriver:
		return say("there is no NVIDIA driver, so the stub %s stands in for it", r.Path).then("That serves an import, and every call to the driver will fail.")
	case model.LeftToLoader:
		return say("nothing was preloaded for %s, which the loader can load by itself, though %s", r.Path, Cause(r.Problem.Reason))
	case model.NotPreloaded:
		if r.Problem.Binary != "" {
			return say("nothing was preloaded for %s", r.Problem.Binary).then(causeAndCure(r.Problem))
		}
		return say("a library that is opened late was not preloaded").then(causeAndCure(r.Problem))
	case model.DoubtfulBuild:
		reasons := strings.TrimPrefix(causeAndCure(r.Problem), noBuildRuns)
		if r.StepsDown {
			return say("%s was taken, which doesn't use the GPU", r.Path).then("No build that does would run here:" + reasons)
		}
		return say("%s was taken, because it loads", r.Path).then("No build passed our checks:" + reasons)
	case model.DelayedMissing:
		return say("%s", Cause(r.Problem.Reason)).then("It is loaded on first use, and that call will fail.")
	}
	return words{}
}

// guessWords names the option as the reader would give it: "cuda=", or "--cuda ".
func guessWords(r model.GuessedMajor, option string) words {
	return say("%s is installed for both CUDA %d and CUDA %d, and CUDA %[2]d was a guess", r.Name, r.Chosen, r.Other).
		then(fmt.Sprintf("Pass %s%d or %[1]s%[3]d. %s sets it for every call.", option, r.Chosen, r.Other, envvar.Major))
}
