package resolve

import (
	"cmp"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
)

func (s *Session) unitsOf(request model.Request) (units []unit, problem *model.Problem) {
	if len(request.Names)+len(request.Binaries) > model.MaxNames {
		return nil, model.Problemf(model.Invalid, "more names than the limit of %d", model.MaxNames)
	}
	for _, path := range request.Binaries {
		u, problem := s.unitOfBinary(path)
		if problem != nil {
			return nil, problem
		}
		units = append(units, u)
	}
	for _, name := range request.Names {
		t, problem := s.targetNamed(cmp.Or(request.Kind, model.Library), name)
		if problem != nil {
			return nil, problem
		}
		units = append(units, unit{{target: t, global: request.Global}})
	}
	return units, nil
}

func (s *Session) targetNamed(kind model.Kind, name string) (target, *model.Problem) {
	switch {
	case strings.TrimSpace(name) == "":
		return target{}, model.Problemf(model.Invalid, "the name is empty")
	case len(name) > model.MaxNameLength:
		return target{}, model.Problemf(model.Invalid, "a name is longer than the limit of %d bytes", model.MaxNameLength)
	case strings.ContainsAny(name, "/\\\x00"):
		return target{}, model.Problemf(model.Invalid, "%q is a path, not a name: give its file name, and its folder in roots=", name)
	case !slices.Contains(model.Kinds, kind):
		return target{}, model.Problemf(model.Invalid, "%.40q is not a kind of file", kind)
	}
	if t, ok := s.lookUp(kind, name); ok {
		return t, nil
	}
	return target{}, unknownName(kind, name)
}

func (s *Session) lookUp(kind model.Kind, name string) (target, bool) {
	if kind != model.Library {
		for i, table := 0, tableOf(kind); i < len(table); i++ {
			if entry := &table[i]; strings.EqualFold(entry.Name, name) || s.Host.Equal(entry.On(s.Host.Windows), name) {
				return target{kind: kind, label: entry.Name, entry: entry}, true
			}
		}
		return target{}, false
	}
	if library := catalog.LibraryNamed(name); library != nil {
		return componentTarget(library), true
	}
	t := s.fileTarget(name)
	if t.id.Library != nil && !t.id.Part && t.id.Number == 0 {
		t.fileName = "" // "libcublas.so" means any release: wheels have no such link.
	}
	return t, strings.HasSuffix(name, ".so") || strings.Contains(name, ".so.") || strings.HasSuffix(strings.ToLower(name), ".dll")
}

func tableOf(kind model.Kind) []catalog.File {
	switch kind {
	case model.Headers:
		return catalog.Headers
	case model.Tool:
		return catalog.Tools
	case model.Bitcode:
		return catalog.Bitcode
	case model.Static:
		return catalog.Static
	}
	return nil
}

// Names lists the catalog's names of one kind.
func Names(kind model.Kind) (names []string) {
	if kind == model.Library {
		for i := range catalog.Libraries {
			names = append(names, catalog.Libraries[i].Name)
		}
	}
	for _, entry := range tableOf(kind) {
		names = append(names, entry.Name)
	}
	return names
}

// IsName reports whether the catalog has a name of one kind, in any letter case.
func IsName(kind model.Kind, name string) bool {
	return FileNamed(kind, name) != nil || kind == model.Library && catalog.LibraryNamed(name) != nil
}

// FileNamed returns the catalog's entry for what is not a library, or nil.
func FileNamed(kind model.Kind, name string) *catalog.File {
	return catalog.FileNamed(tableOf(kind), name)
}

// PackageOf returns the package of a name that the catalog has.
func PackageOf(kind model.Kind, name string) *catalog.Package {
	if kind == model.Library {
		return catalog.LibraryNamed(name).Package
	}
	return FileNamed(kind, name).Package
}
