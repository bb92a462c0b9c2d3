package main

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
)

// Reasons that a line is neither right nor wrong.
var (
	errStub     = errors.New("the index has only a stub that fetches the wheel")
	errUnserved = errors.New("the channel has no such build")
)

// check returns how a line disagrees with the packages that it selects, or nil.
func (l line) check(a answer) error {
	switch {
	case a.Error != "":
		return errors.New(a.Error)
	case l.installer == conda:
		return l.checkEnvironment(a.Packages)
	case len(a.Packages) == 0 && l.Package().Stub:
		return errStub
	case len(a.Packages) == 0:
		return errors.New("the index has no such wheel")
	}
	// Any release in the range may be the one that another package pins.
	for _, wheel := range a.Packages {
		if !l.isIn(wheel) {
			return fmt.Errorf("%s lacks it", wheel.Name)
		}
	}
	if l.Library != nil && l.FileName == "" {
		return l.checkLibrary(a.Packages[len(a.Packages)-1])
	}
	return nil
}

func (l line) checkEnvironment(packages []archive) error {
	if len(packages) == 0 {
		return errUnserved
	}
	if slices.ContainsFunc(packages, l.isIn) {
		return nil
	}
	var names []string
	for _, p := range packages {
		names = append(names, p.Name)
	}
	return fmt.Errorf("it is in none of %s", strings.Join(names, ", "))
}

// isIn reports whether an archive holds the line's item.
func (l line) isIn(a archive) bool {
	windows := l.platform.Windows()
	return slices.ContainsFunc(a.Files, func(file string) bool {
		switch name := path.Base(file); {
		case l.File != nil:
			return strings.HasSuffix(file, "/"+l.File.On(windows))
		case strings.Contains(file, "/stubs/"):
			return false
		case l.FileName != "": // Before CUDA 13, the wheel's libnvvm.so has the SONAME libnvvm.so.4.
			return name == l.FileName || name == "libnvvm.so" && l.FileName == "libnvvm.so.4"
		default:
			return hasStem(name, l.Library.Stems, windows)
		}
	})
}

func hasStem(name string, stems catalog.Stems, windows bool) bool {
	split, ok := catalog.Split(name, windows)
	return ok && split.Is(stems)
}

// checkLibrary compares a library's Numbers and Parts with its newest wheel.
func (l line) checkLibrary(wheel archive) error {
	windows := l.platform.Windows()
	for _, file := range wheel.Files {
		if name := path.Base(file); hasStem(name, l.Library.Stems, windows) {
			if err := l.checkNumber(name); err != nil {
				return err
			}
		}
	}
	for _, part := range append([]catalog.Stems{l.Library.DistinctPart}, l.Library.Parts...) {
		isPart := func(file string) bool { return hasStem(path.Base(file), part, windows) }
		if stem := part.On(windows); stem != "" && !slices.ContainsFunc(wheel.Files, isPart) {
			return fmt.Errorf("%s lacks its part %s", wheel.Name, stem)
		}
	}
	return nil
}

func (l line) checkNumber(name string) error {
	id := catalog.Identify(name, l.platform.Windows())
	numbers := id.Library.Numbers
	if len(numbers) > 0 && !slices.ContainsFunc(numbers, func(n catalog.Number) bool { return n.CUDA == l.cuda }) {
		return fmt.Errorf("its Numbers lack {%d, %d}", l.cuda, id.Number)
	}
	if !id.Serves(l.cuda) {
		return fmt.Errorf("the catalog says that CUDA %d can't use %s", l.cuda, name)
	}
	return nil
}
