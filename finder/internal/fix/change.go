package fix

import (
	"maps"
	"slices"

	"cudapathfinder/finder/internal/advice"
	"cudapathfinder/finder/internal/model"
)

// changesBetween returns what a chain of candidates did to each package.
func changesBetween(before *Checkup, after *state) []model.Change {
	changes := slices.Concat(versionChanges(before.Conda, after.whole.Conda), versionChanges(before.Wheels, after.whole.Wheels))
	for _, name := range reinstalledBy(after.chain, before, after.whole) {
		changes = append(changes, model.Change{Name: name, Before: before.Wheels[name], After: before.Wheels[name]})
	}
	return changes
}

func versionChanges(before, after map[string]string) (changes []model.Change) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if before[name] != after[name] {
			changes = append(changes, model.Change{Name: name, Before: before[name], After: after[name]})
		}
	}
	return changes
}

// stepsOf returns every fix of a chain of candidates, in turn.
func stepsOf(chain []Candidate) (steps []model.Fix) {
	for _, c := range chain {
		for fix := c.Fix; fix != nil; fix = fix.Then {
			steps = append(steps, *fix)
		}
	}
	return steps
}

// reinstalledBy returns the wheels that a chain installed again, at the version that they had.
func reinstalledBy(chain []Candidate, before, after *Checkup) (names []string) {
	for _, step := range stepsOf(chain) {
		for _, name := range advice.NamesIn(step.Wheels) {
			isKept := before.Wheels[name] != "" && before.Wheels[name] == after.Wheels[name]
			if step.Action != model.Install && isKept && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func activatedBy(chain []Candidate) (names []string) {
	for _, c := range chain {
		names = append(names, c.Activate...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// exactFix returns one fix that ends where a chain did, with exact versions of wheels. A project is given only those that
// the chain named, or it would list all their dependencies too. conda's steps stay as they were tried, since conda
// holds every later solve to a version that it was once given.
func exactFix(before, after *Checkup, chain []Candidate, isProject bool) *model.Fix {
	var named, removed, pins, again []string
	var steps []model.Fix
	for _, step := range stepsOf(chain) {
		if named = append(named, advice.NamesIn(step.Wheels)...); step.Conda != nil {
			steps = append(steps, step)
		}
	}
	for _, change := range versionChanges(before.Wheels, after.Wheels) {
		switch {
		case change.After == "" && slices.Contains(named, change.Name):
			removed = append(removed, change.Name)
		case change.After != "" && (!isProject || slices.Contains(named, change.Name) || !changesAny(named, before, after)):
			pins = append(pins, change.Name+"=="+change.After)
		}
	}
	for _, name := range reinstalledBy(chain, before, after) {
		again = append(again, name+"=="+after.Wheels[name])
	}
	return model.InTurn(slices.Concat(
		[]model.Fix{{Action: model.Uninstall, Wheels: removed}}, steps,
		[]model.Fix{{Action: model.Install, Wheels: pins}, {Action: model.Reinstall, Wheels: again}},
	)...)
}

// changesAny is false where a chain named only a package that stays, for the sake of one of its extras.
func changesAny(names []string, before, after *Checkup) bool {
	return slices.ContainsFunc(names, func(name string) bool { return before.Wheels[name] != after.Wheels[name] })
}
