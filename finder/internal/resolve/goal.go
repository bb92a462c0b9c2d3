package resolve

import (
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
