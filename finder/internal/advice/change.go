package advice

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/lists"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/version"
)

// requirement is a distribution that the command installs.
type requirement struct {
	pydist.Requirement
	// pkg is nil for cuda-toolkit, and for a package that is named for its extra.
	pkg  *catalog.Package
	cuda int
	// brought says that another requirement brings this one, at some version within the range.
	brought bool
	within  version.Range
}

func named(name string, versions version.Range) requirement {
	return requirement{Requirement: pydist.Requirement{Name: name, Range: versions}}
}

func wheel(pkg *catalog.Package, cuda int, versions version.Range) requirement {
	return requirement{Requirement: pydist.Requirement{Name: pkg.WheelFor(cuda), Range: versions}, pkg: pkg, cuda: cuda}
}

// broughtWithin marks a wheel that the command names only if its range must be narrower than that.
func (r requirement) broughtWithin(versions version.Range) requirement {
	r.brought, r.within = true, versions
	return r
}

// change is what a command does.
type change struct {
	remove, reinstall            []*pydist.Distribution
	install                      []requirement
	condaInstall, condaReinstall []string
	// condaMajor is the major of conda's packages in the change, or zero.
	condaMajor int
}

func (c *change) planned(name string) *requirement {
	if at := slices.IndexFunc(c.install, func(r requirement) bool { return r.Name == name }); at >= 0 {
		return &c.install[at]
	}
	return nil
}

// require adds to the change, which names each distribution once.
func (c *change) require(requirements ...requirement) {
	for _, r := range requirements {
		planned := c.planned(r.Name)
		if planned == nil {
			c.install = append(c.install, r)
			continue
		}
		planned.Range, planned.Extras = planned.Range.Intersect(r.Range), lists.AppendNew(slices.Clone(planned.Extras), r.Extras...)
		planned.brought, planned.within = planned.brought && r.brought, planned.within.Intersect(r.within)
	}
}

// replaces reports whether the change installs another version of a distribution.
func (c *change) replaces(d *pydist.Distribution) bool {
	planned := c.planned(d.Name())
	return planned != nil && !planned.Range.Contains(d.Version)
}

// requirements returns those that the command must name.
func (c *change) requirements() (texts []string) {
	for _, r := range c.install {
		if !r.brought || !implies(r.within, r.Range) {
			r.Range = shortest(r.Range)
			texts = append(texts, r.String())
		}
	}
	return texts
}

// fix returns the steps of the change as a chain, or nil if there are none. Removing a wheel deletes the files that
// it shares with another, so that comes first. The install comes last, as it may take a reinstalled wheel to another version.
func (c *change) fix() *model.Fix {
	var removed, reinstalled []string
	for _, d := range c.remove {
		removed = lists.AppendNew(removed, d.Name())
	}
	for _, d := range c.reinstall {
		if !c.replaces(d) {
			reinstalled = lists.AppendNew(reinstalled, d.Pin())
		}
	}
	return model.InTurn(
		model.Fix{Action: model.Uninstall, Wheels: removed},
		model.Fix{Action: model.Install, Conda: c.condaInstall},
		model.Fix{Action: model.Reinstall, Conda: c.condaReinstall},
		model.Fix{Action: model.Reinstall, Wheels: reinstalled},
		model.Fix{Action: model.Install, Wheels: c.requirements()},
	)
}
