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
	}
	return words{}
}

func viewWarningWords(reason model.Reason, _ model.Cure) words {
	switch r := reason.(type) {
	case model.NoCompiler:
		return noCompilerWords(r)
	case model.UnmatchedCompiler:
		return say("%s", Cause(r.Mismatch)).then(commandAdvice(r.Cure, "Install both from one release."))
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
