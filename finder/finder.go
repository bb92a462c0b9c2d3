// Package finder finds CUDA's libraries, headers and tools, and plans how to load a set that fits.
//
// It only reads files, and needs no cgo. Package dl carries a plan out.
//
//	found, err := finder.Finder{Search: finder.Search{CUDA: "12"}}.Find(finder.Library, "cublas")
package finder

import (
	"os"
	"runtime"
	"strings"

	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/resolve"
)

// DebugVariable, when set to 1, has every trace handed to Finder.Debug.
const DebugVariable = "CUDAPATHFINDER_DEBUG"

// Finder answers requests. It remembers nothing between them, and its zero value is ready for use.
type Finder struct {
	Search Search
	// Process is whom to answer for. If it is nil, that is CurrentProcess.
	Process *Process
	// Debug takes the traces that DebugVariable asks for. If it is nil, they go to standard error.
	Debug func(trace string)
}

// CurrentProcess describes this process, less its loaded libraries, which only dl.Process can see.
func CurrentProcess() *Process {
	process := &Process{OS: runtime.GOOS, Arch: runtime.GOARCH}
	// A setuid program's environment is its invoker's, who must not choose what it loads.
	if os.Getuid() == os.Geteuid() && os.Getgid() == os.Getegid() {
		process.Env = os.Environ()
	}
	return process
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
	return inSession(f, func(s *resolve.Session) (*Plan, *model.Problem) {
		plan, trace, problem := s.Resolve(request)
		if debugging(s.Process) {
			f.debug("cudapathfinder: " + report.Explanation(plan, problem, trace, s.Layout.Installer()) + "\n")
		}
		return plan, problem
	})
}

// Explain returns the trace of a request, and whether it succeeds. Only a bad request is an error.
func (f Finder) Explain(request Request) (text string, ok bool, err error) {
	text, ok, err = f.ExplainIn(Style{}, request)
	return strings.TrimSuffix(text, "\n"), ok, err
}

// HasDriver reports whether a usable NVIDIA driver library is installed. It doesn't load it.
func (f Finder) HasDriver() (bool, error) {
	return inSession(f, func(s *resolve.Session) (bool, *model.Problem) { return s.Driver().Path != "", nil })
}

// Names lists the components of one kind.
func Names(kind Kind) []string { return resolve.Names(kind) }

// inSession does some work in a session of its own, and renders its problem, if any.
func inSession[T any](f Finder, work func(*resolve.Session) (T, *model.Problem)) (result T, _ error) {
	process := f.Process
	if process == nil {
		process = CurrentProcess()
	}
	h := host.New(host.Native{}, process.Windows())
	defer h.Close()
	session, problem := resolve.New(h, process, f.Search)
	if problem == nil {
		if err := h.Run(func() { result, problem = work(session) }); err != nil {
			return result, &Error{ErrInvalid, err.Error() + "."}
		}
	}
	if h.Exhausted != nil {
		problem = model.Problemf(ErrBroken, "the search could not read the disk: %s", host.Reason(h.Exhausted))
	}
	if problem != nil {
		return *new(T), &Error{problem.Failure, report.Problem(problem, session.Layout.Installer())}
	}
	return result, nil
}

func debugging(process *Process) bool {
	switch strings.ToLower(strings.Trim(process.Getenv(DebugVariable), " \"'")) {
	case "", "0", "false", "no", "off":
		return false
	}
	return true
}

func (f Finder) debug(trace string) {
	if f.Debug != nil {
		f.Debug(trace)
		return
	}
	_, _ = os.Stderr.WriteString(trace) // There is nowhere left to report a failure.
}
