package advice

import (
	"cmp"
	"reflect"
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
)

// plan is one change to the environment, in the making.
type plan struct {
	*Adviser
	manager manager
	hurt    []*pydist.Distribution
	needs   []need

	remove, reinstall            []*pydist.Distribution
	install                      []requirement
	condaInstall, condaReinstall []string
	obstacles, notes             []model.Reason
}

func (a *Adviser) plan(hurt []*pydist.Distribution, w wishes) *plan {
	p := &plan{Adviser: a, hurt: hurt, needs: w.needs}
	if len(w.needs)+len(w.choices)+len(w.repairs) == 0 {
		return p
	}
	p.manager = a.manager()
	for _, choice := range w.choices {
		p.choose(choice)
	}
	for _, repair := range w.repairs {
		repair(p)
	}
	var withoutWheel []need
	for _, n := range p.needs {
		switch {
		case p.prefersConda(n):
			p.installWithConda(n)
		case !p.installWheel(n):
			withoutWheel = append(withoutWheel, n)
		}
	}
	p.doWithoutWheels(withoutWheel)
	return p
}

// choose takes on the first set of needs that can be met in full. Half of one would cure nothing.
func (p *plan) choose(choice [][]need) {
	var first *plan
	for _, needs := range choice {
		trial := p.plan(p.hurt, wishes{needs: needs})
		if !trial.isHindered() {
			p.needs = slices.Concat(p.needs, needs)
			return
		}
		first = cmp.Or(first, trial)
	}
	for _, obstacle := range first.obstacles {
		p.hinder(obstacle)
	}
}

func (p *plan) isHindered() bool { return len(p.obstacles) > 0 }

func (p *plan) hinder(obstacle model.Reason) {
	if !slices.ContainsFunc(p.obstacles, func(other model.Reason) bool { return reflect.DeepEqual(other, obstacle) }) {
		p.obstacles = append(p.obstacles, obstacle)
	}
}

func (p *plan) obstacle() model.Reason {
	switch len(p.obstacles) {
	case 0:
		return nil
	case 1:
		return p.obstacles[0]
	}
	return model.Obstacles{Each: p.obstacles}
}

// hurtNames leaves out NVIDIA's own wheels, which nobody would put in an environment of their own.
func (p *plan) hurtNames() (names []string) {
	for _, d := range p.hurt {
		if catalog.PackageOfWheel(d.Name()) == nil {
			names = append(names, d.Name())
		}
	}
	return names
}

// fix returns the steps of the plan as a chain, or nil if there are none. Removing a wheel deletes the files that
// it shares with another, so that comes first.
func (p *plan) fix() (first *model.Fix) {
	var removed, reinstalled []string
	for _, d := range p.remove {
		removed = appendNew(removed, d.Name())
	}
	for _, d := range p.reinstall {
		if !p.replaces(d) {
			reinstalled = appendNew(reinstalled, d.Pin())
		}
	}
	steps := []model.Fix{
		{Action: model.Uninstall, Wheels: removed},
		{Action: model.Install, Conda: p.condaInstall},
		{Action: model.Reinstall, Conda: p.condaReinstall},
		{Action: model.Install, Wheels: p.requirements()},
		{Action: model.Reinstall, Wheels: reinstalled},
	}
	for _, step := range slices.Backward(steps) {
		if len(step.Wheels)+len(step.Conda) > 0 {
			step.Then = first
			first = &step
		}
	}
	return first
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
