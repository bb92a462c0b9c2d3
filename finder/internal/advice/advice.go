// Package advice is the only code that chooses a requirement or a command. A fix cures, and hurts no one:
// where no command can do both, the cure says who conflicts over what instead. docs/doctor.md has the rules.
//
// A cure passes through these files in turn:
//
//	advice.go    who is affected, and the majors to give a command for
//	tasks.go     reasons become needs, such as "libcudnn.so.8 for CUDA 12", and repairs. toolchain.go has a compiler's
//	plan.go      each task goes to its planner, in conda.go, wheels.go (with extras.go), repair.go, moves.go or builds.go
//	change.go    what the planners add up to
//	commands.go  that change in the words of the tool that manager.go found, with quote.go
//
// candidates.go has the other changes that are worth a trial, and the steps that make one on a copy.
//
// All of them read what is installed, and what that demands, from environment.go.
package advice

import (
	"cmp"
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/lists"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/resolve"
)

// Adviser gives cures for one environment.
type Adviser struct {
	env      *environment
	resolver *resolve.Resolver
}

// New returns an adviser, and reads nothing yet. The resolver tells which major is meant.
func New(inv *inventory.Inventory, resolver *resolve.Resolver) *Adviser {
	return &Adviser{newEnvironment(inv), resolver}
}

// Installer returns the tool that manages the environment.
func (a *Adviser) Installer() model.Installer { return a.env.manager().installer }

// Advise fills in the cure of a request's problem, which may be nil, and returns it.
func (a *Adviser) Advise(problem *model.Problem) *model.Problem {
	if problem == nil || problem.Variable != "" { // Only correcting the variable helps.
		return problem
	}
	if choice, ok := problem.Reason.(model.NoBuildRuns); ok {
		for _, build := range choice.Builds {
			a.Advise(build.Problem)
		}
		if nearest := choice.Nearest(); nearest != nil {
			problem.Cure = nearest.Cure
		}
		return problem
	}
	problem.Cure = a.CureFor(a.affectedBy(problem), problem)
	if slices.ContainsFunc(problem.Cure.Obstacles(), isConflict) { // The request needs it all, so a part cures nothing.
		problem.Cure.Fixes, problem.Cure.Commands = nil, nil
	}
	problem.Cure.Notes = append(problem.Cure.Notes, a.otherMajor(problem)...)
	return problem
}

// AdviseOptional is Advise for what an optional request passed over, which a package may meet at every import.
// Where no CUDA wheel is installed, no command can break a requirement of one. So only the affected packages'
// requirements are read, and not those of hundreds.
func (a *Adviser) AdviseOptional(problem *model.Problem) {
	env := *a.env
	if !slices.ContainsFunc(env.installed.All(), func(d *pydist.Distribution) bool { return catalog.IsCUDAWheel(d.Name()) }) {
		env.demands = env.demands.Among(a.affectedBy(problem))
	}
	(&Adviser{&env, a.resolver}).Advise(problem)
}

// isConflict is false for an obstacle that the user can get round in this environment, such as with a toolkit.
func isConflict(obstacle model.Reason) bool {
	switch obstacle.(type) {
	case model.VersionConflict, model.WouldOverwrite, model.BothInUse:
		return true
	}
	return false
}

// Trouble is some problems, each with its More, and the packages that have them.
type Trouble struct {
	Affected []*pydist.Distribution
	Problems []*model.Problem
	// Activate names the packages that can't reach CUDA by themselves, even once the problems are cured.
	Activate []string
}

// Cure returns one cure for some troubles, whose own commands could undo each other if run in turn. If two
// problems can't both be cured, the earlier one is.
func (a *Adviser) Cure(troubles ...Trouble) model.Cure {
	var all tasks
	for _, t := range troubles {
		all.gather(a.env, t.Affected, t.Problems)
		all.activate = lists.AppendNew(all.activate, t.Activate...)
	}
	return a.cure(all)
}

// CureFor is Cure for one trouble, with nothing to activate.
func (a *Adviser) CureFor(affected []*pydist.Distribution, problems ...*model.Problem) model.Cure {
	return a.Cure(Trouble{Affected: affected, Problems: problems})
}

// cure gives one command, or one for each likely major if a need has none.
func (a *Adviser) cure(all tasks) (cure model.Cure) {
	majors := []int{0}
	if slices.ContainsFunc(all.needs, func(n need) bool { return n.cuda == 0 }) {
		majors = a.likelyMajors(all)
	}
	var plans []*plan
	for _, cuda := range majors {
		plans = append(plans, newPlan(a.env, all.forMajor(cuda)))
	}
	// Give a command for each major whose plan meets no obstacle. If every plan meets one, give the newest major's.
	best := slices.DeleteFunc(slices.Clone(plans), (*plan).isHindered)
	if len(best) == 0 {
		best = plans[len(plans)-1:]
	}
	for _, p := range best {
		fix := p.fix()
		if p.isGuess {
			cure.Guess = fix
			p.note(model.Say("Only a trial can tell which releases work together").Then("`cudapathfinder doctor --fix` tries some on a copy of the environment."))
		} else if command := p.commandFor(fix, all); command != "" {
			cure.Commands, cure.ForWindows, cure.Activate = append(cure.Commands, command), a.env.inv.Host.Windows, all.activate
			if fix != nil {
				cure.Fixes = append(cure.Fixes, *fix)
			}
		}
		cure.Obstacle, cure.Notes = p.obstacle(), p.notes
	}
	return cure
}

// likelyMajors returns the major that is meant, or where nothing says, up to two to give commands for.
func (a *Adviser) likelyMajors(all tasks) []int {
	if at := slices.IndexFunc(all.needs, func(n need) bool { return n.cuda != 0 }); at >= 0 {
		return []int{all.needs[at].cuda}
	}
	var clues resolve.MajorClues
	if affected := all.affected; len(affected) > 0 {
		clues.Package, clues.Allowed = affected[0].Name(), a.env.inv.Packages.DeclaredMajors(affected[0])
	}
	if major, _, _ := a.resolver.ChooseMajor(clues); major.Number != 0 {
		return []int{major.Number}
	}
	majors := catalog.Majors()
	for _, evidence := range [][]int{clues.Allowed, a.env.installedMajors(), a.env.runnableMajors()} {
		both := slices.DeleteFunc(slices.Clone(majors), func(major int) bool { return !slices.Contains(evidence, major) })
		if len(both) > 0 {
			majors = both
		}
	}
	return majors[max(len(majors)-2, 0):]
}

// affectedBy returns the owners of the files that lack something, and then the caller.
func (a *Adviser) affectedBy(problem *model.Problem) (affected []*pydist.Distribution) {
	add := func(d *pydist.Distribution) {
		if d != nil && !slices.Contains(affected, d) {
			affected = append(affected, d)
		}
	}
	var paths []string
	for _, each := range problem.All() {
		switch r := each.Reason.(type) {
		case model.Missing:
			paths = append(paths, r.NeededBy)
		case model.MissingSymbols:
			paths = append(paths, r.NeededBy.Path)
		}
	}
	for _, path := range paths {
		if a.env.inv.Host.IsAbs(path) {
			add(a.env.inv.Packages.OwnerOf(path))
		}
	}
	if caller := a.env.inv.CallerOf(nil, a.resolver.Settings().Caller); caller != nil {
		add(a.env.installed.Named(caller.Name))
	}
	return affected
}

// otherMajor notes a copy for another major. A search for one file name, such as libcublas.so.12, never
// comes upon libcublas.so.13.
func (a *Adviser) otherMajor(problem *model.Problem) []model.Reason {
	missing, ok := problem.Reason.(model.Missing)
	library := catalog.LibraryNamed(missing.Target.Component)
	if !ok || missing.Nearest != nil || missing.Target.FileName == "" || library == nil {
		return nil
	}
	wanted := cmp.Or(missing.CUDA, a.env.inv.FileTarget(missing.Target.FileName).ID.CUDA())
	for c := range a.env.inv.Candidates.All(a.env.inv.LibraryTarget(library)) {
		if c.Flaw == nil && c.CUDA != 0 && wanted != 0 && c.CUDA != wanted {
			return []model.Reason{model.Say("What is installed is for CUDA %d: %s", c.CUDA, c.Path)}
		}
	}
	return nil
}
