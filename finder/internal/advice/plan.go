package advice

import (
	"cmp"
	"reflect"
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/version"
)

// plan is a change to the environment in the making, with what stands in its way.
type plan struct {
	*environment
	change
	affected []*pydist.Distribution
	// moving holds the installed distributions that get another version, whose demands therefore lapse.
	moving map[string]bool
	// demanded remembers what the demands in force allow of each name.
	demanded         map[string]version.Range
	obstacles, notes []model.Reason
	// isGuess says that it rests on a bound which no release may meet, or on a release that may not suit.
	isGuess bool
}

func newPlan(env *environment, all tasks) *plan {
	p := &plan{environment: env, affected: all.affected, moving: map[string]bool{}, demanded: map[string]version.Range{}}
	for _, collision := range all.variants {
		repairer{p}.endCollision(collision)
	}
	mover{p}.settle(all.mismatches)
	needs := slices.DeleteFunc(slices.Clone(all.needs), p.lapses)
	for _, choice := range all.choices {
		needs = slices.Concat(needs, p.choose(choice))
	}
	for _, n := range needs {
		if d := p.installed.Named(n.target.Package().WheelFor(n.cuda)); d != nil && !n.versions.Contains(d.Version) {
			p.moving[d.Name()] = true
		}
	}
	for _, repair := range all.repairs {
		repair(p)
	}
	conda := condaPlanner{p}
	var withoutWheel []need
	for _, n := range needs {
		switch {
		case conda.isPreferred(n):
			conda.meet(n)
		case !(wheelPlanner{p, n}).meet():
			withoutWheel = append(withoutWheel, n)
		}
	}
	conda.doWithoutWheels(withoutWheel)
	return p
}

// lapses reports whether a need can be left unmet, because each package that has it gets another release. That brings its
// own libraries: a torchaudio that moves to CUDA 12 no longer needs libcudart.so.13.
func (p *plan) lapses(n need) bool {
	stays := func(d *pydist.Distribution) bool { return !p.moving[d.Name()] }
	return len(n.affected) > 0 && !slices.ContainsFunc(n.affected, stays)
}

// choose returns the first set of needs that can be met in full. Half of one would cure nothing.
func (p *plan) choose(choice [][]need) []need {
	var first *plan
	for _, needs := range choice {
		needs = slices.Clone(needs)
		for i := range needs {
			needs[i].affected = p.affected
		}
		attempt := newPlan(p.environment, tasks{affected: p.affected, needs: needs})
		if !attempt.isHindered() {
			return needs
		}
		first = cmp.Or(first, attempt)
	}
	for _, obstacle := range first.obstacles {
		p.hinder(obstacle)
	}
	return nil
}

// inForce returns the demands on a name that outlast the plan.
func (p *plan) inForce(name string) []demand {
	return slices.DeleteFunc(p.demandsOn(name), func(d demand) bool { return p.moving[d.By.Name()] || slices.Contains(p.remove, d.By) })
}

// allowed returns the versions of a distribution that the installed packages, and the plan so far, allow.
func (p *plan) allowed(name string) version.Range {
	if _, ok := p.demanded[name]; !ok {
		p.demanded[name] = allowedBy(p.inForce(name))
	}
	if planned := p.planned(name); planned != nil {
		return p.demanded[name].Intersect(planned.Range)
	}
	return p.demanded[name]
}

func (p *plan) uninstall(d *pydist.Distribution) {
	p.remove = append(p.remove, d)
	clear(p.demanded)
}

// rivalOf returns the name of a wheel, installed or planned, that has the same files as one, or "".
func (p *plan) rivalOf(r requirement, countHeaders bool) string {
	for _, major := range catalog.Majors() {
		if r.pkg != nil && (r.pkg.Collides(r.cuda, major) || countHeaders && r.pkg.SharesFolder(r.cuda, major)) {
			installed := p.wheelOf(r.pkg, major)
			if name := r.pkg.WheelFor(major); p.planned(name) != nil || installed != nil && !slices.Contains(p.remove, installed) {
				return name
			}
		}
	}
	return ""
}

// commandFor returns the command that carries out a fix, which may be nil, and then activates. It is "" if there is none.
func (p *plan) commandFor(fix *model.Fix, all tasks) string {
	if fix == nil && (all.hasProblems || len(all.activate) == 0) {
		return ""
	}
	m := p.manager()
	if fix != nil && m.isSystems {
		p.hinder(model.Say("This Python leaves its packages to the system, so pip refuses to change them").
			Then("Make a virtual environment, and install into that."))
		return ""
	}
	steps := m.steps(fix)
	if activate := m.activate(all.activate); len(all.activate) > 0 && activate == nil {
		p.hinder(model.CantActivate{Packages: all.activate, Python: m.python, IsInstalled: m.hasUs})
	} else if len(all.activate) > 0 {
		steps = append(steps, activate)
	}
	command, obstacle := m.command(steps)
	if obstacle != nil {
		p.hinder(obstacle)
	} else if fix != nil {
		p.noteWhatWouldUndo(m, fix)
	}
	return command
}

func (p *plan) noteWhatWouldUndo(m manager, fix *model.Fix) {
	switch {
	case m.isTools && m.installer != model.Pipx:
		p.note(model.Say("An upgrade or a reinstall of %s may undo that", m.name).Then("To keep a package there, add it with `uv tool install --with`."))
	case m.isProject && fix.Action == model.Uninstall:
		p.note(model.Say("If your project lists %s, remove it there too, or the next sync brings it back", model.Few(fix.Wheels)))
	case m.pixiEnvironment() != nil && fix.Action == model.Install:
		p.note(model.Say("That adds to the default feature").Then("For the environment %s alone, give pixi add the --feature that it uses.", m.name))
	}
}

func (p *plan) isHindered() bool { return len(p.obstacles) > 0 }

func (p *plan) hinder(obstacle model.Reason) { p.obstacles = withReason(p.obstacles, obstacle) }
func (p *plan) note(note model.Reason)       { p.notes = withReason(p.notes, note) }

func withReason(reasons []model.Reason, reason model.Reason) []model.Reason {
	if slices.ContainsFunc(reasons, func(other model.Reason) bool { return reflect.DeepEqual(other, reason) }) {
		return reasons
	}
	return append(reasons, reason)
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
