// Package session opens the layers for one call: what is here, what to choose, and what to advise.
package session

import (
	"cudapathfinder/finder/internal/advice"
	"cudapathfinder/finder/internal/envvar"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/resolve"
)

// Call is who asks, and how.
type Call struct {
	Disk    host.Disk
	Process *model.Process
	Options model.Options
	Loads   model.Loads
	// Debug takes the traces that CUDAPATHFINDER_DEBUG asks for.
	Debug func(trace string)
	// Progress shows text on the caller's terminal, as it is. It may be nil.
	Progress func(text string)
	// AskNVML is nil where NVML can't be run.
	AskNVML model.AskNVML
}

// Session is the three layers, around one process at one moment.
type Session struct {
	Inventory *inventory.Inventory
	Resolver  *resolve.Resolver
	Adviser   *advice.Adviser

	debug func(trace string)
}

// Run does some work in a session of its own. The problem that it returns has its cure filled in.
func Run[T any](call Call, work func(*Session) (T, *model.Problem)) (result T, problem *model.Problem) {
	problem = call.Run(func(s *Session) (problem *model.Problem) {
		result, problem = work(s)
		return problem
	})
	if problem != nil {
		return *new(T), problem
	}
	return result, nil
}

// Run is the function of that name, for work that has no result.
func (call Call) Run(work func(*Session) *model.Problem) *model.Problem {
	h := host.New(call.Disk, call.Process.Windows())
	defer h.Close()
	settings, problem := resolve.ReadSettings(call.Options, envvar.New(h, call.Process))
	if problem != nil {
		return problem
	}
	settings.Loads = call.Loads
	finished := h.Run(func() {
		s := open(h, call.Process, settings, call.Debug)
		s.Inventory.Hardware = inventory.Hardware{Given: settings.Machine, AskNVML: call.AskNVML}
		problem = work(s)
		if problem != nil && problem.Cure.Fixes == nil {
			s.Adviser.Advise(problem)
		}
	})
	switch {
	case !finished:
		return model.PastLimit(model.OnLookUps, "", host.MaxLookUps)
	case h.Exhausted != nil:
		return model.Fail(model.Broken, model.Say("the search could not read the disk: %s", host.Reason(h.Exhausted)))
	}
	return problem
}

func open(h *host.Host, process *model.Process, settings resolve.Settings, debug func(string)) *Session {
	inv := inventory.New(h, process, settings.Roots, settings.PreferSystem)
	return (&Session{Inventory: inv, debug: debug}).with(resolve.New(inv, settings))
}

func (s *Session) with(resolver *resolve.Resolver) *Session {
	return &Session{s.Inventory, resolver, advice.New(s.Inventory, resolver), s.debug}
}

// WithMajor returns a session that shares what this one has read, as if cuda= had been given.
func (s *Session) WithMajor(major int) *Session { return s.with(s.Resolver.WithMajor(major)) }

// WithProcess returns a session with the same options, for another process.
func (s *Session) WithProcess(process *model.Process) *Session {
	other := open(s.Inventory.Host, process, s.Resolver.Settings(), s.debug)
	other.Inventory.ShareHardware(s.Inventory)
	return other
}

// Explain resolves a request, and fills in the cure of each problem.
func (s *Session) Explain(request model.Request) (*model.Plan, *model.Trace, *model.Problem) {
	plan, trace, problem := s.Resolver.Resolve(request)
	if plan != nil {
		for _, passedOver := range plan.PassedOver {
			s.Adviser.AdviseOptional(passedOver)
		}
	}
	return plan, trace, s.Adviser.Advise(problem)
}

// Plan is Explain for a user's own request, whose trace is wanted only for debugging.
func (s *Session) Plan(request model.Request) (*model.Plan, *model.Problem) {
	plan, trace, problem := s.Explain(request)
	if s.debug != nil && s.Inventory.Env.IsOn(envvar.Debug) {
		s.debug("cudapathfinder: " + report.Style{}.Explanation(plan, problem, trace))
	}
	return plan, problem
}

// Find returns the copy of one name that a request would get, or else a problem with its cure.
func (s *Session) Find(kind model.Kind, name string) (*model.Found, *model.Problem) {
	found, problem := s.Resolver.Find(kind, name)
	return found, s.Adviser.Advise(problem)
}
