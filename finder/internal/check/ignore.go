package check

import (
	"path"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
)

// ignorable are the names of the findings. A wheel that can't be read ("archive") never passes.
var ignorable = []string{
	"bundled", "damaged", "dropped-gpu", "executable-stack", "jit-gpu-code", "minimum", "mismatch", "no-common-gpu", "no-gpu-code",
	"no-ptx", "not-linked", "old-driver", "outside", "partial-gpu-code", "platform", "run-path", "two-majors", "undeclared",
	"unknown-gpu-code", "unreached", "wrong-major",
}

// Ignored are the findings that a project has on purpose.
type Ignored []ignored

// ignored is one kind of finding, narrowed to one library or file unless word is empty.
type ignored struct{ check, word string }

// ParseIgnored reads texts such as "undeclared" and "undeclared:cublas".
func ParseIgnored(texts []string) (all Ignored, _ *model.Problem) {
	for _, text := range texts {
		check, word, hasWord := strings.Cut(text, ":")
		each := ignored{strings.ToLower(strings.TrimSpace(check)), strings.TrimSpace(word)}
		if !slices.Contains(ignorable, each.check) || hasWord && each.word == "" {
			return nil, model.Fail(model.Invalid, model.NotIgnorable{Value: text, Findings: ignorable})
		}
		all = append(all, each)
	}
	return all, nil
}

// Apply turns a wheel's ignored problems into remarks.
func (all Ignored) Apply(wheel *model.WheelCheck) {
	for i := range wheel.Findings {
		if f := &wheel.Findings[i]; !f.Remark && all.cover(f) {
			f.Remark, f.Ignored = true, true
		}
	}
	slices.SortStableFunc(wheel.Findings, problemsLast)
}

// cover holds if the words name all of a finding's libraries, or all of its files. Naming one of two hides neither.
func (all Ignored) cover(f *model.Finding) bool {
	isNamed := func(subject string) bool {
		return slices.ContainsFunc(all, func(each ignored) bool { return each.check == f.Check && names(each.word, subject) })
	}
	areNamed := func(subjects []string) bool {
		return len(subjects) > 0 && !slices.ContainsFunc(subjects, func(subject string) bool { return !isNamed(subject) })
	}
	things, files := subjectsOf(f.Reason)
	return slices.Contains(all, ignored{check: f.Check}) || areNamed(things) || areNamed(files)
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

// subjectsOf returns the libraries, folders or GPUs that a problem is about, and the wheel's files that have it.
func subjectsOf(reason model.Reason) (things, files []string) {
	switch r := reason.(type) {
	case model.NotDeclared:
		return []string{r.Library}, r.By
	case model.WrongRelease:
		return []string{r.Library}, r.By
	case model.ImportsUndeclared:
		return []string{r.Module}, []string{r.By}
	case model.RequiresOtherMajor:
		return []string{r.Name}, nil
	case model.NotReached:
		return r.Libraries, r.By
	case model.NeverLoaded:
		return []string{r.Library}, []string{r.Binary}
	case model.MissingSymbols:
		return []string{r.Library.Path}, []string{r.NeededBy.Path}
	case model.TwoMajorsLinked:
		return nil, []string{r.Binary}
	case model.BuildRunPath:
		return []string{r.Folder}, r.By
	case model.Damaged:
		return nil, []string{r.Path}
	case model.ForOtherPlatform:
		return nil, r.Paths
	case model.NoCommonGPU:
		return nil, []string{r.Code.Path}
	case model.GPUNotServed:
		return subjectsOf(r.NoCodeForGPU)
	case model.CompressedTooNew:
		return subjectsOf(r.NoCodeForGPU)
	case model.NoCodeForGPU:
		return []string{r.GPU.Capability.Target()}, nil
	case model.MajorDropsGPU:
		return []string{r.GPU.Capability.Target()}, nil
	}
	return nil, nil
}
