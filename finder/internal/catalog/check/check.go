package main

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
)

// check returns the file of a wheel that the entry matches, or how the two disagree.
func (t target) check(e entry, files []string) (string, error) {
	if e.library != nil {
		return t.checkLibrary(e.library, files)
	}
	for _, file := range files {
		if strings.HasSuffix(file, "/"+e.file) {
			return file, nil
		}
	}
	return "", fmt.Errorf("the wheel has no %s", e.file)
}

func (t target) checkLibrary(library *catalog.Library, files []string) (string, error) {
	found := t.withStem(library.Stems, files)
	if len(found) == 0 {
		return "", fmt.Errorf("the wheel has no %s", library.Stems.On(t.windows))
	}
	for _, file := range found {
		if err := t.checkNumber(path.Base(file)); err != nil {
			return "", err
		}
	}
	for _, part := range append([]catalog.Stems{library.Judge}, library.Parts...) {
		if stem := part.On(t.windows); stem != "" && len(t.withStem(part, files)) == 0 {
			return "", fmt.Errorf("the wheel lacks its part %s", stem)
		}
	}
	return found[0], nil
}

func (t target) withStem(stems catalog.Stems, files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		name, ok := catalog.Split(path.Base(file), t.windows)
		return !ok || !name.Is(stems)
	})
}

func (t target) checkNumber(name string) error {
	id := catalog.Identify(name, t.windows)
	numbers := id.Library.Numbers
	if len(numbers) > 0 && !slices.ContainsFunc(numbers, func(n catalog.Number) bool { return n.CUDA == t.cuda }) {
		return fmt.Errorf("its Numbers lack {%d, %d}", t.cuda, id.Number)
	}
	if !id.Serves(t.cuda) {
		return fmt.Errorf("the catalog says that CUDA %d can't use %s", t.cuda, name)
	}
	return nil
}

// unknown returns the shared libraries that are neither an entry nor a part of one.
func (t target) unknown(files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		name := path.Base(file)
		_, shared := catalog.Split(name, t.windows)
		return !shared || catalog.Identify(name, t.windows).Library != nil
	})
}
