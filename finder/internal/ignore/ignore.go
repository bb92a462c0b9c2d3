// Package ignore reads the option --ignore, by which a user has check or doctor take a problem for a remark.
package ignore

import (
	"path"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
)

// List is the findings that a user has on purpose.
type List []entry

// entry is one kind of finding, narrowed to one library, file or package unless word is empty.
type entry struct{ check, word string }

// Parse reads texts such as "undeclared" and "undeclared:cublas", given the names of the findings.
func Parse(texts, checks []string) (list List, _ *model.Problem) {
	for _, text := range texts {
		check, word, hasWord := strings.Cut(text, ":")
		each := entry{strings.ToLower(strings.TrimSpace(check)), strings.TrimSpace(word)}
		if !slices.Contains(checks, each.check) || hasWord && each.word == "" {
			return nil, model.Fail(model.Invalid, model.Say("--ignore takes FINDING or FINDING:WORD, and not %.60q", text).
				Then("The findings are %s.", strings.Join(checks, ", ")))
		}
		list = append(list, each)
	}
	return list, nil
}

// Covers holds if the list has a check with no word, or its words name all of one group of a finding's subjects, such as
// its libraries or its files. Naming one of two hides neither.
func (list List) Covers(check string, groups ...[]string) bool {
	isUnnamed := func(subject string) bool {
		return !slices.ContainsFunc(list, func(each entry) bool { return each.check == check && names(each.word, subject) })
	}
	isAllNamed := func(subjects []string) bool { return len(subjects) > 0 && !slices.ContainsFunc(subjects, isUnnamed) }
	return slices.Contains(list, entry{check: check}) || slices.ContainsFunc(groups, isAllNamed)
}

// names reports whether a word is a subject itself, its last element, a folder above it, or the component of that file.
func names(word, subject string) bool {
	name := path.Base(subject)
	for _, windows := range []bool{false, true} {
		if library := catalog.IdentifyBundled(name, windows).Library; library != nil && strings.EqualFold(library.Name, word) {
			return true
		}
	}
	return word == subject || strings.EqualFold(word, name) || strings.HasPrefix(subject, strings.TrimSuffix(word, "/")+"/") && word != ""
}
