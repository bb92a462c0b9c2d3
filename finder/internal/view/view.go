// Package view makes one CUDA out of scattered parts: a folder of links, shaped like a toolkit.
//
// To build, home gives a root that compilers accept:
//
//	set.go          chooses one copy of each component
//	toolkit.go      lays them out in a contents, with headers.go
//	stub.go         gives -lcuda something to link with no driver, which stubelf.go writes
//	whole.go        says when an installed toolkit will do as it stands
//	compiler.go     warns of a missing or mismatched nvcc
//
// To run, environment.go puts a view of libraries first on the library path:
//
//	packages.go     which majors the named packages call for, and what installed ones are built for
//	lineup.go       which library gets each SONAME, sparing the copies that runpaths.go finds in use
//	runtime.go      lays them out, with the driver and the plug-ins that companions.go finds
//	variables.go    builds up the settings
//
// store.go, change.go and manifest.go keep a view on disk, in the cache of cache.go and prune.go.
// flags.go needs no view, but for the stub.
package view

import (
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/session"
)

// Home returns a root that compilers accept. It is made in dir, or if that is empty in the user's
// cache, unless a toolkit is whole as it stands.
func Home(s *session.Session, dir string) (*model.Home, *model.Problem) {
	if dir != "" && !s.Inventory.Host.IsAbs(dir) {
		return nil, model.Fail(model.Invalid, model.RelativePath{Path: dir})
	}
	s = withoutViews(s, dir)
	chosen, problem := choose(s, true)
	if problem != nil {
		return nil, problem
	}
	return homeOf(s.Inventory, chosen, dir)
}

func homeOf(inv *inventory.Inventory, set *set, dir string) (home *model.Home, problem *model.Problem) {
	home = &model.Home{Path: inv.Host.Clean(dir), CUDA: set.major, Warnings: set.warnings}
	if dir != "" {
		return home, store(inv.Host.Real(dir), toolkitContents(inv, set).records(), model.NamedView)
	}
	home.Path = wholeToolkit(inv, set)
	if home.Path == "" {
		home.Path, problem = cache{inv}.keep(toolkitPrefix, set.major, toolkitContents(inv, set).records())
	}
	return home, problem
}
