package report

import (
	"cmp"
	"strings"

	"cudapathfinder/finder/internal/envvar"
	"cudapathfinder/finder/internal/model"
)

func inputWords(reason model.Reason, _ model.Cure) words {
	switch r := reason.(type) {
	case model.OverLimit:
		return limitWords(r)
	case model.BadMajor:
		return say(`%s=%.40q is not a CUDA major: use one such as 12, "cu12" or "12.4"`, r.Setting, r.Value)
	case model.BadPreference:
		return say(`%s=%.40q must be "wheels" or "system"`, r.Setting, r.Value)
	case model.BadRange:
		if r.Err == nil {
			return say("no version is in the range of %q", r.Name)
		}
		return say(`%q is not a name with a range, such as "cudnn>=9.8,<10": %v`, r.Name, r.Err)
	case model.EmptyName:
		if r.OfPackage {
			return say("the name of the package is empty")
		}
		return say("the name is empty")
	case model.PathAsName:
		return say("%q is a path, not a name: give its file name, and its folder in roots=", r.Name)
	case model.RelativePath:
		return say("%.200q is not an absolute path", r.Path)
	case model.NoSuchName:
		return unknownNameWords(r)
	case model.NoSuchChoice:
		return say("%.40q is not %s", r.Value, choiceNoun(r.Of))
	case model.NoSuchPackage:
		return say("%q is neither a package that this Python has nor a file", r.Name).
			then("Run cudapathfinder with the Python that the package is installed in: python -m cudapathfinder.")
	case model.NotInWheels:
		return say("%s names %s, which no installed wheel supplies", envvar.Bundle, strings.Join(r.Names, ", ")).
			then("The wheels here supply: " + cmp.Or(strings.Join(r.Supplied, ", "), "nothing") + ".")
	}
	return words{}
}

func limitWords(r model.OverLimit) words {
	switch r.Limit {
	case model.OnNames:
		return say("more names than the limit of %d", r.Max)
	case model.OnNameLength:
		return say("a name is longer than the limit of %d bytes", r.Max)
	case model.OnPathLength:
		if r.Subject == "" {
			return say("a path is longer than the limit of %d bytes", r.Max)
		}
		return say("a path in %s is longer than the limit of %d bytes", r.Subject, r.Max)
	case model.OnPathEntries:
		return say("%s has more entries than the limit of %d", r.Subject, r.Max)
	case model.OnDepth:
		return say("%s is at the end of a chain of dependencies past the limit of %d", r.Subject, r.Max)
	case model.OnLinked:
		return say("the dependencies of %s are past the limit of %d libraries, %d deep", r.Subject, r.Max, model.MaxDepth)
	case model.OnTries:
		return say("no plan was found within the limit of %d tries", r.Max)
	}
	return say("the search would take more look-ups than the limit of %d", r.Max)
}

func choiceNoun(choice model.Choice) string {
	switch choice {
	case model.OfKinds:
		return "a kind of file"
	case model.OfOperations:
		return "an operation"
	case model.OfCommands:
		return "a command"
	}
	return "a shell that cudapathfinder knows"
}
