// Package activation keeps the files in site-packages that preload for packages as they are imported.
package activation

import (
	"slices"

	"cudapathfinder/finder/internal/atomicfs"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/session"
)

// Activate adds packages to the file, all or none. Sites are the folders where Python reads such files.
func Activate(s *session.Session, sites, packages []string) (*model.Activation, *model.Problem) {
	if len(sites) == 0 || len(packages) == 0 {
		return nil, model.Fail(model.Invalid, model.Say("activating takes a site-packages folder and a package"))
	}
	if s.Inventory.IsTemporary() {
		return nil, model.Fail(model.Unwritable, model.Say("this environment is a temporary one of uv's or pipx's, so an activation would vanish with it").
			Then(`Install cudapathfinder, by its path, in the environment of your packages. Or use "cudapathfinder run --for PACKAGE -- COMMAND".`))
	}
	site := ownSite(s, sites)
	result := &model.Activation{Path: s.Inventory.Host.Join(site, fileName), Packages: packages}
	var added []*Entry
	for _, name := range packages {
		survey, problem := needs.Of(s, name, "")
		switch {
		case problem != nil:
			return nil, problem
		case len(survey.Subject.Modules) == 0:
			return nil, model.Fail(model.Invalid, model.Say("%s is nothing that Python imports: give the name of a package", name))
		case !slices.ContainsFunc(survey.Libraries, func(need model.Need) bool { return !need.Driver }):
			return nil, model.Fail(model.NotFound, model.Say("%s shows no sign of wanting a CUDA library, so there is nothing to preload", name))
		}
		added, result.Warnings = append(added, newEntry(s, survey)), append(result.Warnings, survey.UnmetWarnings()...)
	}
	defer atomicfs.Lock(site)()
	text, problem := read(result.Path, signature)
	if problem != nil {
		return nil, problem
	}
	entries, problem := parse(text)
	if problem != nil {
		return nil, problem
	}
	for _, e := range added {
		entries = append(slices.DeleteFunc(entries, func(old *Entry) bool { return slices.ContainsFunc(e.Modules, old.isFor) }), e)
	}
	return result, write(s, site, entries)
}

// ownSite returns the site that cudapathfinder is installed in, or failing that the first.
func ownSite(s *session.Session, sites []string) string {
	at := slices.IndexFunc(sites, func(site string) bool {
		return s.Inventory.Host.Same(site, s.Inventory.Host.Dir(s.Inventory.Host.Dir(s.Inventory.Process.Self)))
	})
	return s.Inventory.Host.Clean(sites[max(at, 0)])
}

func (e *Entry) isFor(name string) bool {
	return slices.Contains(e.Modules, name) || pydist.NormalizeName(e.Package) == pydist.NormalizeName(name)
}

// Deactivate takes packages out of the file in each site. With none named, it removes the file.
func Deactivate(s *session.Session, sites, packages []string) (*model.Activation, *model.Problem) {
	result := &model.Activation{}
	for _, site := range sites {
		problem := remove(s, s.Inventory.Host.Clean(site), packages, result)
		if problem != nil {
			return nil, problem
		}
	}
	return result, nil
}

func remove(s *session.Session, site string, packages []string, result *model.Activation) *model.Problem {
	defer atomicfs.Lock(site)()
	path := s.Inventory.Host.Join(site, fileName)
	text, problem := read(path, signature)
	if problem != nil {
		return problem
	}
	entries, problem := parse(text)
	if problem != nil && len(packages) > 0 { // All of a file can go, whether or not it can be understood.
		return problem
	}
	var kept []*Entry
	for _, e := range entries {
		if len(packages) == 0 || slices.ContainsFunc(packages, e.isFor) {
			result.Packages = append(result.Packages, e.Package)
		} else {
			kept = append(kept, e)
		}
	}
	if len(kept) == len(entries) && len(packages) > 0 {
		return nil
	}
	if node, _ := atomicfs.Look(path); node.Exists {
		result.Path = path
	}
	return write(s, site, kept)
}

// write brings a site's files into line with some entries. At each step, Python runs either the old
// hook or the new.
func write(s *session.Session, site string, entries []*Entry) *model.Problem {
	path, start := s.Inventory.Host.Join(site, fileName), startFilesIn(site)
	if len(entries) == 0 {
		problem := erase(path)
		if problem != nil {
			return problem
		}
		return start.remove()
	}
	withStartFile := start.areReadBy(s.Inventory.Process.Python)
	if withStartFile {
		problem := start.write()
		if problem != nil {
			return problem
		}
	}
	return unwritable(path, atomicfs.WriteFile(site, path, render(entries, withStartFile)))
}

// erase leaves an absent file alone, since a read-only file system refuses even to remove that.
func erase(path string) *model.Problem {
	if node, _ := atomicfs.Look(path); !node.Exists {
		return nil
	}
	return unwritable(path, atomicfs.Remove(path))
}

func unwritable(path string, err error) *model.Problem {
	if err == nil {
		return nil
	}
	return model.Fail(model.Unwritable, model.CantWrite{Path: path, Err: err, Store: model.ActivationFile})
}
