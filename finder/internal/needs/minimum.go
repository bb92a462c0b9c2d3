package needs

import (
	"cmp"

	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/version"
	"cudapathfinder/finder/internal/wants"
)

// heldToMinimum fails a copy that is older than the package certainly requires, and doubts one that is too old
// for an extra. Installers forget an extra's minimum once the install is over.
func (r *reading) heldToMinimum(a answer) answer {
	library := a.want.Target.ID.Library
	certain, underExtras := minimumsOf(r.usage.For(library))
	path := a.installedPath()
	if path == "" || certain == "" && underExtras == "" {
		return a
	}
	c := r.inv.Files.Inspect(path)
	for _, minimum := range []version.Version{certain, underExtras} {
		if !r.inv.Files.IsOlder(c, minimum) {
			continue
		}
		// A preload of ours heeds its caller's minimum.
		if newer, _ := r.session.Resolver.WithMajor(r.major).Find(model.Library, a.want.Target.Name+">="+string(minimum)); newer != nil && r.preloader.Loading == model.ByPreload {
			return answer{want: a.want, found: newer}
		}
		if minimum == certain {
			return answer{want: a.want, problem: r.tooOld(c, minimum)}
		}
		r.doubt(model.TooOldForExtra, library.Name, r.tooOld(c, minimum), "")
	}
	return a
}

// minimumsOf takes the lowest of the minimums under extras that are evidently in use, or failing those under
// any, since extras may be alternatives.
func minimumsOf(all []wants.Want) (certain, underExtras version.Version) {
	lowest := map[pydist.Use]version.Version{}
	for _, w := range all {
		switch _, isKnown := lowest[w.Use]; {
		case w.IsCertainRequirement() && w.Minimum.Compare(certain) > 0:
			certain = w.Minimum
		case w.Evidence == model.Required && (!isKnown || w.Minimum.Compare(lowest[w.Use]) < 0):
			lowest[w.Use] = w.Minimum
		}
	}
	return certain, cmp.Or(lowest[pydist.Evident], lowest[pydist.Unused])
}

// installedPath returns the copy that the package gets, or would with a preload, or "".
func (a answer) installedPath() string {
	if a.found != nil {
		return a.found.Path
	}
	if unreached, ok := a.problem.Reason.(model.Unreached); ok && unreached.Name == a.want.Target.Name {
		return unreached.Path
	}
	return ""
}

func (r *reading) tooOld(c *inventory.Candidate, minimum version.Version) *model.Problem {
	target := r.inv.LibraryTarget(c.ID.Library).Target
	target.Minimum = minimum
	nearest := model.Fail(model.NotFound, model.TooOld{File: r.inv.Files.Describe(c), Minimum: minimum})
	return model.Fail(model.NotFound, model.Missing{Target: target, CUDA: r.major, Nearest: nearest, Shipped: true})
}
