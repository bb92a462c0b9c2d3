package report

import (
	"fmt"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
)

// CureAdvice says why a cure has no command, or what its command leaves out, and then its notes.
// It is "" if there is nothing to say.
func CureAdvice(cure model.Cure) string {
	var lines []string
	for _, reason := range slices.Concat(cure.Obstacles(), cure.Notes) {
		lines = append(lines, wordsFor(reason, cure).String())
	}
	return strings.Join(lines, "\n")
}

func cureWords(reason model.Reason, cure model.Cure) words {
	switch r := reason.(type) {
	case model.Obstacles:
		return say("Several things are in the way").then(CureAdvice(model.Cure{Obstacle: r}))
	case model.VersionConflict:
		return say("%s: %s, but %s", verdict(cure), needText(r.For, r.Needed), demandsText(r.Demands)).then(waysOut(r.For, r.Demands, "agree"))
	case model.WouldOverwrite:
		return overwriteWords(r, cure)
	case model.BothInUse:
		return say("Neither can be removed: %s, and %s", useOf(r.First, r.OnFirst), useOf(r.Second, r.OnSecond)).
			then("Keep them in separate environments, or install releases that both require only one of the two.")
	case model.NoWheel:
		return noWheelWords(r)
	case model.NotFromIndex:
		return say("%s is a build that the default index doesn't have", releaseText(r.Package)).then("Install it again from where you got it.")
	case model.CantActivate:
		return cantActivateWords(r)
	}
	return words{}
}

// commandText indents a command, all but its first line.
func commandText(cure model.Cure, command string) string {
	return strings.Join(cure.Lines(command), "\n    ")
}

func cantActivateWords(r model.CantActivate) words {
	activate := "`cudapathfinder activate " + strings.Join(r.Packages, " ") + "`"
	if r.IsInstalled {
		return say("%s must be run in the environment of %s", activate, r.Python)
	}
	return say("%s is needed, but the environment of %s lacks cudapathfinder", activate, r.Python).
		then("Install it there by its path, or start your program with `cudapathfinder run`, with --python for that Python and --for " + strings.Join(r.Packages, " --for ") + ".")
}

func verdict(cure model.Cure) string {
	if len(cure.Commands) > 0 {
		return "That command leaves one thing out"
	}
	return "No command can fix it without harm"
}

func needText(packages []string, needed string) string {
	switch len(packages) {
	case 0:
		return "this needs " + needed
	case 1:
		return packages[0] + " needs " + needed
	}
	return listText(packages) + " need " + needed
}

func overwriteWords(r model.WouldOverwrite, cure model.Cure) words {
	needed := r.Wheel
	if r.PulledBy != "" {
		needed = r.PulledBy + " and with it " + r.Wheel
	}
	w := say("%s: %s, which would overwrite the files of %s", verdict(cure), needText(r.For, needed), r.Other)
	if len(r.Demands) == 0 {
		return w.then("No installed package requires " + r.Other + ". If you don't use it either, uninstall it and try again. Or else use a separate environment.")
	}
	w.cause += ", and " + demandsText(r.Demands)
	return w.then(waysOut(r.For, r.Demands, "are built for the same CUDA major"))
}

// useOf says who wants one side of a conflict.
func useOf(name string, demands []model.Demand) string {
	var users []string
	for _, d := range demands {
		if d.By.Name != name && !slices.Contains(users, d.By.Name) {
			users = append(users, d.By.Name)
		}
	}
	if users == nil {
		return name + " is in use"
	}
	return name + " serves " + fewText(users)
}

func demandsText(demands []model.Demand) string {
	const mostNamed = 4
	var texts []string
	for _, d := range demands[:min(len(demands), mostNamed)] {
		texts = append(texts, demandText(d))
	}
	if len(demands) > mostNamed {
		texts = append(texts, fmt.Sprintf("there are %d more such requirements", len(demands)-mostNamed))
	}
	return listText(texts)
}

func demandText(d model.Demand) string {
	who := d.By.Name
	if d.Extra != "" {
		who += "[" + d.Extra + "]"
	}
	who += " " + string(d.By.Version)
	switch {
	case d.Requirement == "":
		return who + " is in use"
	case d.Through != "":
		return who + " requires " + d.Requirement + " (through " + d.Through + ")"
	}
	return who + " requires " + d.Requirement
}

// waysOut ends the phrase "releases of them that" with a condition.
func waysOut(hurt []string, demands []model.Demand, condition string) string {
	names := slices.Clone(hurt)
	for _, d := range demands {
		if !slices.Contains(names, d.By.Name) {
			names = append(names, d.By.Name)
		}
	}
	if len(names) == 1 {
		return "Install another release of " + names[0] + ", or use an environment without it."
	}
	return "Keep " + listText(names) + " in separate environments, or install releases of them that " + condition + "."
}

func noWheelWords(r model.NoWheel) words {
	if r.CUDA > slices.Max(catalog.Majors()) {
		return say("This release of cudapathfinder doesn't know which wheel has %s for CUDA %d", Target(r.Target), r.CUDA).
			then("If you have a CUDA toolkit, point CUDA_HOME at it.")
	}
	w := say("No wheel has %s", Target(r.Target))
	if r.CUDA != 0 {
		w.cause += fmt.Sprintf(" for CUDA %d", r.CUDA)
	}
	w.cause += " on this platform"
	if r.Conda != "" {
		w.cause += ", but conda-forge's " + r.Conda + " does"
	}
	return w.then("If you have a CUDA toolkit, point CUDA_HOME at it.")
}
