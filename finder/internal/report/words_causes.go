package report

import (
	"strconv"
	"strings"

	"cudapathfinder/finder/internal/model"
)

func causeWords(reason model.Reason, cure model.Cure) words {
	switch r := reason.(type) {
	case model.BrokenRequirement:
		installed := releaseText(r.Required) + " is installed"
		if r.Required.Version == "" {
			installed = r.Required.Name + " is not installed"
		}
		w := say("%s, but %s", demandsText(r.Demands), installed)
		if len(r.Demands) > 2 {
			w = say("%s, but %s, which fails %d more requirements too", demandText(r.Demands[0]), installed, len(r.Demands)-1)
		}
		return w.then(unlessCured(cure, "Install releases of them that agree, from where you got them, or keep them in separate environments."))
	case model.BuiltForAnother:
		return builtForAnotherWords(r)
	case model.FrameworkLacksCUDA:
		return say("%s needs a build of %s for CUDA, but %s is for the CPU: it lacks %s, which %s links",
			releaseText(r.Package), r.Framework.Name, releaseText(r.Framework), r.Library, r.Path)
	case model.NoCUDABuild:
		return say("%s has no CUDA in it, as it is installed, so it runs only on the CPU", releaseText(r.Package))
	case model.GetCUDABuild:
		return cudaBuildWords(r)
	case model.GetMatchingBuild:
		return say("Install a build of %s for %s, or build it again in this environment", r.Package, releaseText(r.Framework)).then(strings.TrimSpace("`cudapathfinder doctor --fix` tries its other releases. " + seeText(r.HomePage)))
	}
	return words{}
}

func builtForAnotherWords(r model.BuiltForAnother) words {
	own, framework := releaseText(r.Package), releaseText(r.Framework)
	switch {
	case r.CUDA != 0 && r.FrameworkCUDA != 0 && r.CUDA != r.FrameworkCUDA:
		return say("%s was built for a %s with CUDA %d, but %s is for CUDA %d", own, r.Framework.Name, r.CUDA, framework, r.FrameworkCUDA)
	case len(r.Symbols) > 0:
		return say("%s was built for another %s: %s needs %s, which %s lacks", own, r.Framework.Name, r.Path, someOf(r.Symbols), framework)
	}
	return say("%s was built for another %s than %s", own, r.Framework.Name, framework)
}

func cudaBuildWords(r model.GetCUDABuild) words {
	if len(r.Majors) == 0 {
		return say("A build of %s for CUDA would need another driver or GPU: no CUDA major suits both of these", r.Package)
	}
	var majors []string
	for _, major := range r.Majors {
		majors = append(majors, strconv.Itoa(major))
	}
	w := say("In place of this build of %s, install one for CUDA %s", r.Package, strings.Join(majors, " or "))
	if r.IsForMachine {
		w.cause += ", which this machine can run"
	}
	return w.then(seeText(r.HomePage))
}

func seeText(homePage string) string {
	if homePage == "" {
		return ""
	}
	return "See " + printable(homePage)
}
