package report

import (
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/model"
)

const cacheAdvice = "Set XDG_CACHE_HOME to a folder that you can write to."

func storeWords(reason model.Reason, _ model.Cure) words {
	switch r := reason.(type) {
	case model.CantWrite:
		return say("%s can't be written: %s", r.Path, host.Reason(r.Err)).then(unwritableAdvice(r.Store))
	case model.InTheWay:
		w := say("%s is in the way, and cudapathfinder didn't make it", r.Path)
		if r.Store == model.NamedView {
			return w.then("Move it away, or name another folder.")
		}
		return w.then("Move it away.")
	case model.NotAView:
		return say("%s is not empty, and is not a view that cudapathfinder made", r.Dir).then("Name a new or an empty folder.")
	case model.BadManifest:
		w := say("%s is damaged", r.Path)
		if r.OtherFormat {
			w.cause += ", or is of a format that a later cudapathfinder wrote"
		}
		return w.then("Remove " + r.Dir + ", and try again.")
	case model.NoCacheFolder:
		return say("there is no cache folder to put the view in").then(cacheAdvice)
	case model.SeparatorInPath:
		return say("%s can't be put on %s, because its name has a separator in it", r.Dir, r.Variable).
			then("Set XDG_CACHE_HOME to a folder with a plainer name.")
	case model.ColonInRunPath:
		return say("%s can't be put on a run path, because its name has a colon in it", r.Dir).
			then(`Move it, or pass --no-rpath and start the program with "cudapathfinder run".`)
	case model.SONAMEClash:
		return say("%s wants the %s of CUDA %d, and %s that of CUDA %d, but a process can load only one",
			r.First.Package, r.Name, r.First.CUDA, r.Second.Package, r.Second.CUDA).then("Run them apart, each with its own --for.")
	case model.BadActivation:
		w := say("the activation file is damaged")
		if r.Format != "" {
			w = say("the activation file is of format %.10q, which a later cudapathfinder wrote", r.Format)
		}
		return w.then(`Run "cudapathfinder deactivate", and then activate again.`)
	case model.NothingToActivate:
		return say("activating takes a site-packages folder and a package")
	case model.NotImportable:
		return say("%s is nothing that Python imports: give the name of a package", r.Name)
	case model.WantsNoCUDA:
		return say("%s shows no sign of wanting a CUDA library, so there is nothing to preload", r.Package)
	}
	return words{}
}

func viewWarningWords(reason model.Reason, _ model.Cure) words {
	switch r := reason.(type) {
	case model.KeptOffPath:
		return say("%s is left out, so that %s keeps %s", r.Name, r.Package, r.Own).then("Name a package that needs it with --for.")
	case model.OutranksOwn:
		return say("%s would get the %s that was asked for, and not its own %s", r.Package, r.Name, r.Own)
	case model.NoCompiler:
		return noCompilerWords(r)
	case model.UnmatchedCompiler:
		return say("%s", Cause(r.Mismatch)).then(commandAdvice(r.Cure, "Install both from one release."))
	case model.LeftOut:
		return say("%s is left out: %s", r.Name, Cause(r.Problem.Reason))
	case model.UnmetNeed:
		return say("%s wants %s, but %s", r.Package, r.Name, Cause(r.Problem.Reason)).then(`"cudapathfinder needs" gives the fix.`)
	}
	return words{}
}

func noCompilerWords(r model.NoCompiler) words {
	w := say("there is no nvcc")
	if r.CUDA != 0 {
		w = say("there is no nvcc for CUDA %d", r.CUDA)
	}
	if r.OnPath != "" {
		w.cause += ", so a build would run " + r.OnPath + ", which is of another major"
	}
	return w.then(commandAdvice(r.Cure, "To compile .cu files, install that toolkit from NVIDIA or conda-forge."))
}

// commandAdvice gives a cure's best command, or other advice if it has none.
func commandAdvice(cure model.Cure, otherwise string) string {
	if len(cure.Commands) == 0 {
		return otherwise
	}
	return "To fix it, run:\n    " + commandText(cure, cure.Commands[0])
}

func unwritableAdvice(store model.Store) string {
	switch store {
	case model.CachedView:
		return cacheAdvice
	case model.ActivationFile:
		return `Nothing was changed. "cudapathfinder run --for PACKAGE" needs no right to change the environment.`
	}
	return ""
}
