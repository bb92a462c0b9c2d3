// Package report turns facts into text and JSON. It is the only place where a sentence is made, and it
// decides nothing.
package report

import (
	"fmt"
	"strings"

	"cudapathfinder/finder/internal/model"
)

// words are what is said of a reason.
type words struct {
	// cause is one sentence, with no full stop.
	cause string
	// advice is a cure that is not a command, in whole sentences. It may be empty.
	advice string
}

func say(format string, args ...any) words { return words{cause: fmt.Sprintf(format, args...)} }

func (w words) then(advice string) words {
	w.advice = advice
	return w
}

func (w words) String() string {
	return strings.TrimSuffix(w.cause+". "+w.advice, " ")
}

// wordsFor words any reason. Some advice is given only where the cure has no command.
func wordsFor(reason model.Reason, cure model.Cure) words {
	for _, wording := range []func(model.Reason, model.Cure) words{
		inputWords, flawWords, misfitWords, failureWords, warningWords, storeWords, viewWarningWords,
		packageWords, driverWords, libraryWords, wheelWords, toolchainWords, cureWords, causeWords, gpuWords,
		archiveWords, declarationWords, builtBinaryWords, builtCodeWords, trialWords, plainWords,
	} {
		if w := wording(reason, cure); w.cause != "" {
			return words{Safe(w.cause), Safe(w.advice)}
		}
	}
	panic(fmt.Sprintf("no words for a %T", reason))
}

// Cause says what a reason is, in one sentence with no full stop.
func Cause(reason model.Reason) string { return wordsFor(reason, model.Cure{}).cause }

// Advice returns what to do about a problem besides running its commands, or "".
func Advice(problem *model.Problem) string {
	if problem.Variable != "" {
		return "Correct " + problem.Variable + ", or unset it."
	}
	var advice []string
	add := func(text string) {
		if text != "" && !strings.Contains(strings.Join(advice, "\n"), text) {
			advice = append(advice, text)
		}
	}
	for _, each := range problem.All() {
		add(wordsFor(each.Reason, problem.Cure).advice)
	}
	add(CureAdvice(problem.Cure))
	return strings.Join(advice, "\n")
}

// Warning renders a warning.
func Warning(warning model.Warning) string { return wordsFor(warning, model.Cure{}).String() }

// Warnings renders each of some warnings.
func Warnings(warnings []model.Warning) (texts []string) {
	for _, warning := range warnings {
		texts = append(texts, Warning(warning))
	}
	return texts
}

// Problem renders an error message: the cause, then the cure, then where the search went.
func Problem(problem *model.Problem) string {
	var b strings.Builder
	writeCauseAndCure(&b, problem)
	if problem.Search != nil {
		fmt.Fprintf(&b, "\nLooked for %s in:\n", Target(problem.Search.Target))
		const placesShown = 12
		writePlaces(&b, problem.Search.Places, placesShown, Cause(problem.Reason))
	}
	return Safe(strings.TrimSuffix(b.String(), "\n"))
}

func writeCauseAndCure(b *strings.Builder, problem *model.Problem) {
	for _, each := range problem.All() {
		b.WriteString(Cause(each.Reason) + ".\n")
	}
	if commands := problem.Cure.Commands; len(commands) > 0 {
		heading := "To fix it, run:"
		if len(commands) > 1 {
			heading = "To fix it, run one of:"
		}
		b.WriteString(heading + "\n")
		for _, command := range commands {
			b.WriteString("    " + commandText(problem.Cure, command) + "\n")
		}
	}
	if advice := Advice(problem); advice != "" {
		b.WriteString(advice + "\n")
	}
}

// Target names a target in a sentence.
func Target(t model.Target) string {
	name := t.Name
	if t.Range != "" {
		name += t.Range
	} else if t.Minimum != "" {
		name += ">=" + string(t.Minimum)
	}
	switch {
	case t.Kind == model.Headers:
		return "the header set " + name
	case t.Kind == model.Bitcode || t.Kind == model.Static:
		return "the " + string(t.Kind) + " library " + name
	case t.Driver:
		return "the NVIDIA driver (" + name + ")"
	}
	return name
}

// fileText names a file with its version, or failing that its distribution, where those are known.
func fileText(file model.File) string {
	switch {
	case file.Version != "":
		return file.Path + " (" + string(file.Version) + ")"
	case file.Owner.Name != "":
		return file.Path + " (" + releaseText(file.Owner) + ")"
	}
	return file.Path
}

// someOf names the first of several things, and counts the rest.
func someOf(items []string) string {
	if len(items) == 1 {
		return items[0]
	}
	return fmt.Sprintf("%s and %d more", items[0], len(items)-1)
}
