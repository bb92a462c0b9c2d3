package resolve

import (
	"cmp"
	"slices"

	"cudapathfinder/finder/internal/gpucode"
	"cudapathfinder/finder/internal/model"
)

// ChooseBuild returns the index of the first of several binaries that would run here, and the doubt that goes
// with it, if any. Also names the libraries that each of them opens late.
func (r *Resolver) ChooseBuild(binaries, also []string) (model.Attempt, *model.Problem) {
	var alternatives []model.Alternative
	for _, path := range binaries {
		alternatives = append(alternatives, model.Alternative{Path: path, Form: model.Compiled})
	}
	order, problem := r.OrderBuilds(alternatives, also)
	if problem != nil || order.NoneRuns != nil {
		return model.Attempt{}, cmp.Or(problem, order.NoneRuns)
	}
	return order.Attempts[len(order.Attempts)-1], nil
}

// OrderBuilds says which of several builds to try, and in what order. What can't be known passes.
//
// The first build that would run is the last to try. Before it come those that only our reading of their files
// rules out, since the loader may know better. With no driver, the builds that need none come first.
func (r *Resolver) OrderBuilds(alternatives []model.Alternative, also []string) (model.BuildOrder, *model.Problem) {
	switch {
	case len(alternatives) == 0:
		return model.BuildOrder{}, model.Fail(model.Invalid, model.Say("there is no binary to choose from"))
	case len(alternatives) > model.MaxNames:
		return model.BuildOrder{}, model.PastLimit(model.OnNames, "", model.MaxNames)
	}
	for _, name := range also { // A misspelt name is a mistake even where no build comes to need it.
		if _, problem := r.inv.ParseTarget(model.Library, name); problem != nil {
			return model.BuildOrder{}, problem
		}
	}
	gpus := r.inv.GivenGPUs()
	if len(alternatives) > 1 { // Where there is no choice, NVML isn't worth its time.
		gpus = r.inv.GPUs()
	}
	builds, judge := r.readBuilds(alternatives, len(also) > 0), gpucode.New(r.inv, gpus)
	driver := r.inv.Driver()
	hasDriver := driver.Path != "" || driver.Given || len(gpus) > 0 || slices.ContainsFunc(builds, r.reachesDriver)
	c := choice{expectsGPU: hasDriver || r.inv.DriverDamage() != nil}
	for _, b := range r.preferredFirst(slices.Clone(builds), hasDriver) {
		r.WithLastWord(model.Reading).judge(b, also, judge)
		if b.problem == nil {
			c.runs = b
			break
		}
		if b.problem.IsMistake() {
			return model.BuildOrder{}, b.problem
		}
		c.passedOver = append(c.passedOver, b)
	}
	if c = c.orServingSomeGPU(); c.expectsGPU && c.runs != nil && !c.runs.usesGPU {
		for _, b := range builds[:c.runs.index] {
			if b.usesGPU && !slices.Contains(c.passedOver, b) {
				r.ruleOut(b, c.runs, hasDriver, also, judge)
				c.passedOver = append(c.passedOver, b)
			}
		}
	}
	return c.order(), nil
}

// ruleOut gives a GPU build its reason, where a later build that needs no GPU went ahead of it unjudged.
func (r *Resolver) ruleOut(b, taken *build, hasDriver bool, also []string, judge *gpucode.Judge) {
	if hasDriver {
		r.WithLastWord(model.Reading).judge(b, also, judge)
		b.problem = cmp.Or(b.problem, model.Fail(model.Conflict, model.Say("%s is loaded already, and no second build may join it", taken.Path).
			Then("Restart Python, and let cudapathfinder choose before anything imports a build.")))
	} else {
		b.problem = model.Fail(model.Unloadable, model.Say("the NVIDIA driver can't be used, as %s", model.CauseOf{Reason: r.inv.DriverDamage().Reason}).
			Then("Reinstall the driver."))
	}
	b.obstacle = final
}

// preferredFirst moves a build that is loaded to the front, and then with no driver those that need none. Among
// the GPU builds that lead the list, those of the major that the process has, or is told to use, come first.
func (r *Resolver) preferredFirst(builds []*build, hasDriver bool) []*build {
	leading := builds
	if at := slices.IndexFunc(builds, func(b *build) bool { return !b.usesGPU }); at >= 0 {
		leading = builds[:at]
	}
	if major, _, _ := r.ChooseMajor(MajorClues{knowsCaller: true}); major.Number != 0 {
		moveToFront(leading, func(b *build) bool { return b.major == 0 || b.major == major.Number })
	}
	if !hasDriver {
		moveToFront(builds, func(b *build) bool { return !b.usesGPU })
	}
	moveToFront(builds, func(b *build) bool { return b.loaded })
	return builds
}

func moveToFront(builds []*build, comesFirst func(*build) bool) {
	var front, back []*build
	for _, b := range builds {
		if comesFirst(b) {
			front = append(front, b)
		} else {
			back = append(back, b)
		}
	}
	copy(builds, append(front, back...))
}

// choice is the first build that would run, or nil, and those before it.
type choice struct {
	runs       *build
	passedOver []*build
	// expectsGPU says that the machine has a driver, sound or not.
	expectsGPU bool
}

func (c choice) runsOnGPU() bool { return c.runs != nil && c.runs.usesGPU }

// orServingSomeGPU takes a build that serves some of the GPUs, where none serves all. The rest may be there
// only to drive a display.
func (c choice) orServingSomeGPU() choice {
	at := slices.IndexFunc(c.passedOver, func(b *build) bool { return mayServeSomeGPU(b.problem) })
	if at >= 0 && !c.runsOnGPU() {
		c.runs, c.passedOver = c.passedOver[at], c.passedOver[:at]
	}
	return c
}

func (c choice) order() (order model.BuildOrder) {
	for _, b := range c.passedOver {
		if b.obstacle == inFiles {
			attempt := c.attempt(b)
			attempt.Preload = !c.runsOnGPU() // Its libraries would take SONAMEs that the later build needs.
			order.Attempts = append(order.Attempts, attempt)
		}
	}
	if c.runs != nil {
		order.Attempts = append(order.Attempts, c.attempt(c.runs))
		return order
	}
	order.NoneRuns = noneRuns(c.passedOver)
	for _, b := range c.passedOver {
		if b.obstacle == atRunTime { // With nothing better to take, our checks must not fail the import.
			order.Attempts = append(order.Attempts, model.Attempt{Index: b.index, Preload: true, Late: b.usesGPU, Doubt: order.NoneRuns})
		}
	}
	return order
}

// attempt tells why the GPU goes unused, unless that is for want of a driver.
func (c choice) attempt(b *build) model.Attempt {
	attempt := model.Attempt{Index: b.index, Preload: b.Form == model.Compiled, Late: b.usesGPU}
	replaced := slices.DeleteFunc(slices.Clone(c.passedOver), func(other *build) bool { return !other.usesGPU || other.index > b.index })
	if c.expectsGPU && !b.usesGPU && len(replaced) > 0 {
		attempt.Doubt, attempt.StepsDown = noneRuns(replaced), true
	}
	return attempt
}

func noneRuns(builds []*build) *model.Problem {
	var reason model.NoBuildRuns
	failure := model.Conflict
	for _, b := range builds {
		reason.Builds = append(reason.Builds, model.Build{Path: b.Path, Problem: b.problem})
		if b.problem.Absent() || b.problem.Failure == model.NotFound {
			failure = model.NotFound // Installing what is missing would let that build run.
		}
	}
	return model.Fail(failure, reason)
}
