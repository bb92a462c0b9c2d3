package resolve

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
)

// target is a thing to look for.
type target struct {
	kind model.Kind
	// label is its name in results and messages.
	label string
	// id places a library in the catalog, and entry places anything else.
	id    catalog.Identity
	entry *catalog.File
	// fileName is set where only a library of that name will do.
	fileName string
}

// role is why a goal is wanted.
type role int

const (
	asked  role = iota
	linked      // in DT_NEEDED or an import table, or a header set that another includes
	part        // a library's own file, which it opens late
	late        // another component, which a library opens late
)

// goal is a target that a plan must supply.
type goal struct {
	target
	role   role
	needer *pick
	global bool
	// symbols are wanted of it, beyond those that the needer's file names it for.
	symbols []binfile.Import
	// copy is the only candidate for a part.
	copy *Copy
	// answer is valid once the solver has succeeded. It stays nil for a goal that could be spared.
	answer *pick
}

// unit is what an optional request keeps or passes over as a whole: a name, or all that a binary needs.
type unit = []*goal

func (t target) pkg() *catalog.Package {
	switch {
	case t.entry != nil:
		return t.entry.Package
	case t.id.Library != nil:
		return t.id.Library.Package
	}
	return nil
}

func (t target) isDriver() bool { return t.id.Library != nil && t.id.Library.Driver }

// String names the target in a sentence.
func (t target) String() string {
	switch t.kind {
	case model.Headers:
		return "the header set " + t.label
	case model.Bitcode, model.Static:
		return "the " + string(t.kind) + " library " + t.label
	}
	if t.isDriver() {
		return "the NVIDIA driver (" + t.label + ")"
	}
	return t.label
}

// matches reports whether a library's SONAME is the target's.
func (s *Session) matches(t target, name string) bool {
	if t.fileName != "" {
		return s.Host.Equal(t.fileName, name)
	}
	split, ok := catalog.Split(name, s.Host.Windows)
	return ok && t.id.Library != nil && split.Is(t.id.Library.Stems)
}

// mayHold reports whether a file of that name may have the target's SONAME, as libnvvm.so and
// libcublas.so.12.9.1 may.
func (s *Session) mayHold(t target, name string) bool {
	if t.fileName == "" || s.Host.Windows {
		return s.matches(t, name)
	}
	split, ok := catalog.Split(name, false)
	return name == t.fileName || ok && (strings.HasPrefix(name, t.fileName+".") ||
		split.Number == "" && strings.HasPrefix(t.fileName, name+"."))
}

func (s *Session) want(t target) layout.Want {
	return layout.Want{Kind: t.kind, Package: t.pkg(), Driver: t.isDriver(), Matches: func(name string) bool { return s.matches(t, name) }}
}

func componentTarget(library *catalog.Library) target {
	return target{kind: model.Library, label: library.Name, id: catalog.Identity{Library: library}}
}

func (s *Session) fileTarget(name string) target {
	return target{kind: model.Library, label: name, fileName: name, id: catalog.Identify(name, s.Host.Windows)}
}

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

func unknownName(kind model.Kind, name string) *model.Problem {
	problem := model.Problemf(model.UnknownName, "%q is not a name that cudapathfinder knows (%s)", name, kind)
	known := Names(kind)
	problem.Advice = "The names are: " + strings.Join(known, ", ") + "."
	if kind == model.Library {
		problem.Advice += ` A file name, such as "libccl.so.1", works too.`
	}
	for _, other := range model.Kinds {
		if slices.ContainsFunc(Names(other), func(n string) bool { return strings.EqualFold(n, name) }) {
			problem.Advice = fmt.Sprintf("It is known as another kind of thing: %s.", other)
			return problem
		}
	}
	if match := nearest(name, known); match != "" {
		problem.Advice = fmt.Sprintf("Did you mean %q?", match)
	}
	return problem
}
