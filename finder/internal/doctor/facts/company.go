package facts

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
)

// company tells what the user chose from what only came along with that.
type company struct {
	inv *inventory.Inventory
	// named are the distributions that the user named. With any, no other is chosen.
	named []*pydist.Distribution
	// marksTell is nil until it is known whether REQUESTED tells anything here.
	marksTell *bool
}

// IsChosen reports whether the user chose a package, as against having it as a dependency.
func (f *Facts) IsChosen(p *Package) bool {
	return p.IsNamed || len(p.Subject.Distributions) == 0 || slices.ContainsFunc(p.Subject.Distributions, f.company.isChosen)
}

// isChosen holds for what the user named, or if they named nothing, for what they asked an installer for.
func (c *company) isChosen(d *pydist.Distribution) bool {
	if c.named != nil {
		return slices.Contains(c.named, d)
	}
	return c.wasAskedFor(d)
}

// WasAskedFor reports whether the user installed a distribution for its own sake, whatever they ask about now.
func (f *Facts) WasAskedFor(d *pydist.Distribution) bool { return f.company.wasAskedFor(d) }

// wasAskedFor holds for what nothing requires, or an installer marked. cuda-toolkit only passes a request on.
func (c *company) wasAskedFor(d *pydist.Distribution) bool {
	demands := c.inv.Packages.Demands().On(d.Name())
	isPassedOn := func(demand pydist.Demand) bool {
		return demand.By.Name() == catalog.ToolkitWheel && c.wasAskedFor(demand.By)
	}
	return len(demands) == 0 || c.isMarked(d) || d.Name() != catalog.ToolkitWheel && slices.ContainsFunc(demands, isPassedOn)
}

// isMarked reads REQUESTED. conda's recipes leave it in their packages, and a frozen list puts it in all.
func (c *company) isMarked(d *pydist.Distribution) bool {
	if d.Installer() == "conda" || !d.IsRequested() {
		return false
	}
	if c.marksTell == nil {
		c.marksTell = new(bool)
		*c.marksTell = slices.ContainsFunc(c.inv.Packages.Installed(), func(other *pydist.Distribution) bool { return !other.IsRequested() })
	}
	return *c.marksTell
}

// requiredBy returns the installed distributions that one demands, directly or not, nearest first.
func (c *company) requiredBy(d *pydist.Distribution) []*pydist.Distribution {
	return reachedFrom(d, func(from *pydist.Distribution) (next []*pydist.Distribution) {
		for _, demand := range c.inv.Packages.Demands().Of(from) {
			next = append(next, c.inv.Sites.Distributions.Named(demand.Name))
		}
		return next
	})
}

// choosersOf returns the chosen distributions that demand one, directly or not.
func (c *company) choosersOf(d *pydist.Distribution) []*pydist.Distribution {
	users := reachedFrom(d, func(from *pydist.Distribution) (next []*pydist.Distribution) {
		for _, demand := range c.inv.Packages.Demands().On(from.Name()) {
			next = append(next, demand.By)
		}
		return next
	})
	return slices.DeleteFunc(users, func(user *pydist.Distribution) bool { return !c.isChosen(user) })
}

// reachedFrom searches breadth first. It leaves out the start, and any nil among the neighbours.
func reachedFrom(start *pydist.Distribution, neighbours func(*pydist.Distribution) []*pydist.Distribution) []*pydist.Distribution {
	reached, isKnown := []*pydist.Distribution{start}, map[*pydist.Distribution]bool{start: true, nil: true}
	for i := 0; i < len(reached); i++ {
		for _, next := range neighbours(reached[i]) {
			if !isKnown[next] {
				isKnown[next], reached = true, append(reached, next)
			}
		}
	}
	return reached[1:]
}

// isLoadedByCompany reports whether every chosen user of a dependency also brings a package that loads some library.
// whisperx imports torch, whose cuBLAS then serves ctranslate2.
func (f *Facts) isLoadedByCompany(p *Package, library string) bool {
	if f.IsChosen(p) {
		return false
	}
	loadsIt := func(d *pydist.Distribution) bool {
		return slices.ContainsFunc(f.PackagesOf(d), func(other *Package) bool { return other != p && f.importLoads(other, library) })
	}
	choosers := f.company.choosersOf(p.Subject.Distributions[0])
	for _, chooser := range choosers {
		if !loadsIt(chooser) && !slices.ContainsFunc(f.company.requiredBy(chooser), loadsIt) {
			return false
		}
	}
	return len(choosers) > 0
}

// importLoads reports whether a package's import was seen to load a library, or with no trial whether it links one.
func (f *Facts) importLoads(p *Package, library string) bool {
	t, _ := f.Inv.LookUp(model.Library, library)
	if p.WasTried() {
		return p.Trial.Imported && slices.ContainsFunc(p.Trial.Loaded, func(path string) bool { return t.Matches(f.Inv.Host.Base(path)) })
	}
	need := p.Need(t.Component)
	return need != nil && need.AtLoad() && need.Found != nil && t.Matches(need.Found.SOName)
}
