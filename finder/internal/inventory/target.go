package inventory

import (
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/version"
)

// Target is a thing to look for, with its place in the catalog.
type Target struct {
	model.Target
	// ID places a library in the catalog, and Entry places anything else.
	ID    catalog.Identity
	Entry *catalog.File

	paths host.Paths
}

// ParseTarget reads a name as a user gives it: "cublas", "libcublas.so.12" or "cudnn>=9.8,<10".
func (inv *Inventory) ParseTarget(kind model.Kind, text string) (Target, *model.Problem) {
	name, versions, problem := splitRange(text)
	switch {
	case len(text) > model.MaxNameLength:
		return Target{}, model.PastLimit(model.OnNameLength, "", model.MaxNameLength)
	case strings.TrimSpace(name) == "":
		return Target{}, model.Fail(model.Invalid, model.EmptyName{})
	case strings.ContainsAny(text, "/\\\x00"):
		return Target{}, model.Fail(model.Invalid, model.PathAsName{Name: text})
	case kind != model.Library && catalog.TableOf(kind) == nil:
		return Target{}, model.Fail(model.Invalid, model.NoSuchChoice{Of: model.OfKinds, Value: string(kind)})
	case problem != nil:
		return Target{}, problem
	}
	t, ok := inv.LookUp(kind, name)
	if !ok {
		return Target{}, model.Fail(model.UnknownName, model.NoSuchName{Kind: kind, Name: name})
	}
	t.Range, t.Minimum = versions.String(), versions.Minimum()
	return t, nil
}

func splitRange(text string) (name string, versions version.Range, _ *model.Problem) {
	at := strings.IndexAny(text, "<>=!~")
	if at < 0 {
		return text, versions, nil
	}
	name = strings.TrimSpace(text[:at])
	versions, err := version.ParseRange(text[at:])
	if err != nil || versions.IsEmpty() {
		return name, versions, model.Fail(model.Invalid, model.BadRange{Name: text, Err: err})
	}
	return name, versions, nil
}

// LookUp returns the target of a name in the catalog, or of a library's file name.
func (inv *Inventory) LookUp(kind model.Kind, name string) (Target, bool) {
	if kind != model.Library {
		entry := catalog.EntryFor(kind, name, inv.Host.Windows)
		if entry == nil {
			return Target{}, false
		}
		return Target{Target: model.Target{Kind: kind, Name: entry.Name, Component: entry.Name}, Entry: entry, paths: inv.Host.Paths}, true
	}
	if library := catalog.LibraryNamed(name); library != nil {
		return inv.LibraryTarget(library), true
	}
	t := inv.FileTarget(name)
	if t.ID.Library != nil && !t.ID.Part && t.ID.Number == 0 {
		t.FileName = "" // "libcublas.so" means any release: wheels have no such link.
	}
	return t, strings.HasSuffix(name, ".so") || strings.Contains(name, ".so.") || strings.HasSuffix(strings.ToLower(name), ".dll")
}

// LibraryTarget returns the target that any release of a library answers.
func (inv *Inventory) LibraryTarget(library *catalog.Library) Target {
	return libraryTarget(library, inv.Host.Paths)
}

func libraryTarget(library *catalog.Library, paths host.Paths) Target {
	return Target{
		Target: model.Target{Kind: model.Library, Name: library.Name, Component: library.Name, Driver: library.Driver},
		ID:     catalog.Identity{Library: library}, paths: paths,
	}
}

// FileTarget returns the target that only a library of one file name answers.
func (inv *Inventory) FileTarget(name string) Target {
	t := Target{
		Target: model.Target{Kind: model.Library, Name: name, FileName: name},
		ID:     catalog.Identify(name, inv.Host.Windows), paths: inv.Host.Paths,
	}
	if library := t.ID.Library; library != nil {
		t.Component, t.Driver = library.Name, library.Driver
	}
	return t
}

// Package returns the package that ships the target, or nil for the driver and outside the catalog.
func (t Target) Package() *catalog.Package {
	switch {
	case t.Entry != nil:
		return t.Entry.Package
	case t.ID.Library != nil:
		return t.ID.Library.Package
	}
	return nil
}

// IsForeign reports whether the target is a library outside the catalog, such as libz.so.1.
func (t Target) IsForeign() bool { return t.Component == "" }

// IsShipped reports whether the target exists for this operating system, as far as the catalog knows.
func (t Target) IsShipped() bool {
	if t.Entry != nil {
		return t.Entry.On(t.paths.Windows) != ""
	}
	return t.ID.Library == nil || t.ID.Library.Stems.On(t.paths.Windows) != ""
}

// Matches reports whether a library's SONAME is the target's.
func (t Target) Matches(name string) bool {
	if t.FileName != "" {
		return t.paths.Equal(t.FileName, name)
	}
	split, ok := catalog.Split(name, t.paths.Windows)
	return ok && t.ID.Library != nil && split.Is(t.ID.Library.Stems)
}

// MayBeIn reports whether a file of that name may have the target's SONAME, as libnvvm.so and
// libcublas.so.12.9.1 may.
func (t Target) MayBeIn(name string) bool {
	if t.FileName == "" || t.paths.Windows {
		return t.Matches(name)
	}
	split, ok := catalog.Split(name, false)
	isLonger := strings.HasPrefix(name, t.FileName+".")
	isPlain := split.Number == "" && strings.HasPrefix(t.FileName, name+".")
	return name == t.FileName || ok && (isLonger || isPlain)
}

// Want describes the target to the search order.
func (t Target) Want() layout.Want {
	return layout.Want{Kind: t.Kind, Package: t.Package(), Driver: t.Driver, Matches: t.Matches}
}
