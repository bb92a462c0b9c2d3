package needs

import (
	"cmp"

	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/lists"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/wants"
)

// Load is the part of a request that says what to load. A binary stands for all that it links or calls.
type Load struct{ Binaries, Names []string }

// Sources returns the files that the survey rests on.
func (survey *Survey) Sources() (paths []string) {
	for _, w := range survey.wants() {
		paths = lists.AppendNew(paths, w.By)
	}
	return paths
}

// Loads returns what to preload for the package: always, and what is of use only where there is a driver.
func (survey *Survey) Loads() (always, withDriver Load) {
	waits := survey.waitsForDriver()
	for _, w := range survey.wants() {
		load := &always
		if waits(w) {
			load = &withDriver
		}
		need := survey.Need(w.Target.Component)
		if w.Evidence.AtLoad() {
			load.Binaries = lists.AppendNew(load.Binaries, w.Binary.Path)
		} else if !need.Driver {
			load.Names = lists.AppendNew(load.Names, cmp.Or(need.File, need.Name))
		}
	}
	return always, withDriver
}

// waitsForDriver returns the test for a want that is of no use without a driver.
func (survey *Survey) waitsForDriver() func(wants.Want) bool {
	linksDriver, isOptional := map[*inventory.Binary]bool{}, map[*inventory.Binary]bool{}
	for _, w := range survey.wants() {
		switch {
		case !w.Evidence.AtLoad():
		case w.Target.Driver:
			linksDriver[w.Binary] = true
		case survey.Need(w.Target.Component).Optional:
			isOptional[w.Binary] = true
		}
	}
	isAlwaysNeeded := func(w wants.Want) bool {
		return w.Evidence.AtLoad() && !linksDriver[w.Binary] && !isOptional[w.Binary]
	}
	alwaysNeeded := map[string]bool{}
	for _, w := range survey.wants() {
		alwaysNeeded[w.Target.Component] = alwaysNeeded[w.Target.Component] || isAlwaysNeeded(w)
	}
	return func(w wants.Want) bool {
		if w.Evidence != model.Required {
			return linksDriver[w.Binary]
		}
		// A requirement doesn't say which binary it speaks for. So it waits if any binary does, unless the
		// package needs that library even with no driver.
		return len(linksDriver) > 0 && !alwaysNeeded[w.Target.Component]
	}
}
