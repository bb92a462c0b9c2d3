package doctor

import (
	"fmt"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
)

// wheel is an installed wheel of one of the catalog's packages.
type wheel struct {
	*layout.Distribution
	pkg *catalog.Package
	// payload has the recorded size of each file, by its path. Python's files are left out, since
	// NVIDIA's wheels all share the same empty ones.
	payload map[string]int64
}

func (w *wheel) String() string { return w.Name() + " " + w.Version }

func (e *exam) wheels() (wheels []*wheel) {
	seen := map[*layout.Distribution]bool{}
	for p := range catalog.Packages {
		for _, d := range e.Layout.Distributions(p) {
			if !seen[d] && e.concerns(d.CUDA()) {
				seen[d] = true
				wheels = append(wheels, &wheel{d, p, e.payloadOf(d)})
			}
		}
	}
	return wheels
}

func (e *exam) payloadOf(d *layout.Distribution) map[string]int64 {
	payload := map[string]int64{}
	for _, entry := range e.Layout.Record(d) {
		python := strings.HasSuffix(entry.Path, ".py") || strings.HasSuffix(entry.Path, ".pyc")
		// "pip install --target" moves the files that lie outside the site, and leaves their lines as they were.
		if !python && !strings.Contains(entry.Path, ".dist-info/") && !strings.HasPrefix(entry.Path, "../") {
			payload[e.Host.Join(d.Site, entry.Path)] = entry.Size
		}
	}
	return payload
}

func (e *exam) checkWheels() {
	wheels := e.wheels()
	collided := map[*wheel]bool{}
	for i, w := range wheels {
		for _, other := range wheels[i+1:] {
			if w.pkg == other.pkg && e.checkCollision(w, other) {
				collided[w], collided[other] = true, true
			}
		}
	}
	for _, w := range wheels {
		if !e.checkPlaceholder(w, wheels) && !collided[w] {
			e.checkDamage(w)
		}
	}
}

// checkCollision reports two wheels that claim one file, of which the later overwrote the earlier.
func (e *exam) checkCollision(a, b *wheel) bool {
	var shared []string
	for path := range a.payload {
		if _, both := b.payload[path]; both {
			shared, e.blamed[path] = append(shared, path), true
		}
	}
	if len(shared) == 0 {
		return false
	}
	keep, drop := a, b
	if e.claimToStay(b, shared) > e.claimToStay(a, shared) {
		keep, drop = b, a
	}
	finding := e.problem("collision", "%s and %s both install %s, so one has overwritten the other", a, b, someOf(e.librariesFirst(shared)))
	// Uninstalling one deletes the shared files, and the installer believes that the other still has them.
	finding.Fixes = []model.Fix{{
		Action: model.Uninstall, Wheels: []string{drop.Name()},
		Then: &model.Fix{Action: model.Reinstall, Wheels: []string{keep.Pin()}},
	}}
	if keep.Name() != drop.Name() {
		finding.Advice = fmt.Sprintf("That keeps %s. One environment can't hold both.", keep.Name())
	}
	return true
}

// claimToStay favours the major that the runtime is installed for, and then whose files are in place.
func (e *exam) claimToStay(w *wheel, shared []string) (points int) {
	for _, path := range shared {
		if info, _ := e.Host.Stat(path); info.Size == w.payload[path] {
			points++
		}
	}
	if slices.ContainsFunc(e.libraries, func(l library) bool {
		return l.CUDA == w.CUDA() && l.Source == model.Wheel && l.entry.Package != w.pkg && l.entry.Package.FollowsCUDA
	}) {
		points += len(shared) + 1
	}
	return points
}

// checkPlaceholder reports a wheel that only reserves its name on PyPI.
func (e *exam) checkPlaceholder(w *wheel, all []*wheel) bool {
	major := w.CUDA()
	if majors := e.majors(); major == 0 && len(majors) > 0 {
		major = majors[len(majors)-1]
	} else if major == 0 {
		major = catalog.MinimumDriver[len(catalog.MinimumDriver)-1].CUDA
	}
	real := w.pkg.WheelFor(major)
	if len(w.payload) > 0 || real == "" || !strings.HasPrefix(w.Version, "0.0") && (w.CUDA() == 0 || real == w.Name()) {
		return false
	}
	finding := e.problem("placeholder", "%s is a placeholder, with nothing of CUDA in it. The real wheel for CUDA %d is %s", w, major, real)
	finding.Fixes = []model.Fix{{Action: model.Uninstall, Wheels: []string{w.Name()}}}
	if !slices.ContainsFunc(all, func(other *wheel) bool { return other != w && other.Name() == real }) {
		finding.Fixes[0].Then = &model.Fix{Action: model.Install, Wheels: []string{real}}
	}
	return true
}

// checkDamage compares a wheel's files with its RECORD. Sizes tell enough, and take no reading.
func (e *exam) checkDamage(w *wheel) {
	var missing, changed []string
	for path, size := range w.payload {
		switch info, err := e.Host.Stat(path); {
		case err != nil:
			missing, e.blamed[path] = append(missing, path), true
		case size >= 0 && info.Size != size:
			changed, e.blamed[path] = append(changed, path), true
		}
	}
	var troubles []string
	if len(missing) > 0 {
		troubles = append(troubles, "it has lost "+someOf(e.librariesFirst(missing)))
	}
	if len(changed) > 0 {
		troubles = append(troubles, "its RECORD gives another size for "+someOf(e.librariesFirst(changed)))
	}
	if len(troubles) > 0 {
		e.problem("damaged-wheel", "%s is damaged: %s", w, strings.Join(troubles, ", and ")).Fixes =
			[]model.Fix{{Action: model.Reinstall, Wheels: []string{w.Pin()}}}
	}
}

// librariesFirst sorts paths so that the one to name is the one that matters most.
func (e *exam) librariesFirst(paths []string) []string {
	slices.Sort(paths)
	if at := slices.IndexFunc(paths, func(path string) bool { return catalog.Identify(e.Host.Base(path), e.Host.Windows).Library != nil }); at > 0 {
		paths[0], paths[at] = paths[at], paths[0]
	}
	return paths
}

func someOf(paths []string) string {
	if len(paths) == 1 {
		return paths[0]
	}
	return fmt.Sprintf("%s and %d more", paths[0], len(paths)-1)
}
