// Package finder finds CUDA's libraries, headers and tools, and plans how to load a set that fits.
//
// It only reads files, and needs no cgo. Package dl carries a plan out.
//
//	found, err := finder.Finder{Search: finder.Search{CUDA: "12"}}.Find(finder.Library, "cublas")
package finder

import (
	"os"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/envvar"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/session"
)

// DebugVariable, when set to 1, has every trace handed to Finder.Debug.
const DebugVariable = envvar.Debug

// Finder answers requests. It remembers nothing between them, and its zero value is ready for use.
type Finder struct {
	Search Search
	// Process is whom to answer for. If it is nil, that is CurrentProcess.
	Process *Process
	// Debug takes the traces that DebugVariable asks for. If it is nil, they go to standard error.
	Debug func(trace string)
	// NVML runs the driver's management library, which is at a path, and returns what it says. That needs
	// cgo, so dl.Finder supplies it. If it is nil, the GPUs are unknown. A Find or a Plan calls it only to settle a major.
	NVML func(path string) NVMLAnswer
}

// Find returns the copy of one component or file that a load would use.
func (f Finder) Find(kind Kind, name string) (Found, error) {
	plan, err := f.Plan(Request{Kind: kind, Names: []string{name}})
	if err != nil {
		return Found{}, err
	}
	return plan.Found[0], nil
}

// Plan chooses and checks a whole set.
func (f Finder) Plan(request Request) (*Plan, error) {
	return ask(f, exportPlan, func(s *session.Session) (*model.Plan, *model.Problem) { return s.Plan(model.Request(request)) })
}

// Choose returns the first of several binaries that would run here. Also names the libraries that each
// of them opens late. If none would run, the error gives each one's reason.
func (f Finder) Choose(binaries []string, also ...string) (string, error) {
	chosen := func(attempt model.Attempt) string { return binaries[attempt.Index] }
	return ask(f, chosen, func(s *session.Session) (model.Attempt, *model.Problem) {
		return s.Resolver.ChooseBuild(binaries, also)
	})
}

// Explain returns the trace of a request, and whether it succeeds. Only a bad request is an error.
func (f Finder) Explain(request Request) (text string, ok bool, err error) {
	text, err = ask(f, same, func(s *session.Session) (text string, problem *model.Problem) {
		text, ok, problem = s.Explanation(report.Style{}, model.Request(request))
		return text, problem
	})
	return strings.TrimSuffix(text, "\n"), ok, err
}

// Locate returns a component's files of the first of some kinds that it has, or nil if those aren't
// installed. For headers they are the folders to give a compiler.
func (f Finder) Locate(name string, kinds ...Kind) ([]string, error) {
	return ask(f, same, func(s *session.Session) ([]string, *model.Problem) { return s.Locate(name, kinds) })
}

// HasDriver reports whether a usable NVIDIA driver library is installed. It doesn't load it.
func (f Finder) HasDriver() (bool, error) {
	return ask(f, same, func(s *session.Session) (bool, *model.Problem) { return s.Inventory.Driver().Path != "", nil })
}

// Names lists the components of one kind.
func Names(kind Kind) []string { return catalog.Names(kind) }

// ask does some work in a session of its own, and gives its result or its problem the public form.
func ask[Facts, Public any](f Finder, export func(Facts) Public, work func(*session.Session) (Facts, *model.Problem)) (Public, error) {
	facts, problem := session.Run(f.call(), work)
	return exportOrError(export, facts, problem)
}

func exportOrError[Facts, Public any](export func(Facts) Public, facts Facts, problem *model.Problem) (Public, error) {
	if problem != nil {
		return *new(Public), &Error{problem.Failure, report.Problem(problem)}
	}
	return export(facts), nil
}

func same[T any](value T) T { return value }

func (f Finder) call() session.Call {
	process := f.Process
	if process == nil {
		process = CurrentProcess()
	}
	return session.Call{Disk: host.Native{}, Process: process.internal(), Options: model.Options(f.Search), Debug: f.debug, AskNVML: f.askNVML}
}

func (f Finder) debug(trace string) {
	if f.Debug != nil {
		f.Debug(trace)
		return
	}
	_, _ = os.Stderr.WriteString(trace) // There is nowhere left to report a failure.
}
