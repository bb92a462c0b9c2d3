// Package facts gathers all that the doctor's rules may know. Nothing changes the facts once Gather has returned.
//
//	stock.go, list.go  the CUDA that is installed
//	wheels.go          the files that each distribution should have
//	variables.go       the variables that bear on CUDA
//	packages.go        which packages are examined
//	company.go         which of them the user chose, and who uses the rest
//	orders.go          what to try
//	outcome.go         what became of each package: as a trial saw it, or else as the files tell
//	  probes.go          which failed loads matter
//	  cause.go           which of the files' problems accounts for one
//	command.go         the same for the user's own command
package facts

import (
	"cudapathfinder/finder/internal/gpucode"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/session"
	"cudapathfinder/finder/internal/trial"
)

// Request says what to examine.
type Request struct {
	// Packages are names as for needs, which may be relative to Cwd. With none, all that use CUDA are examined.
	Packages []string
	Cwd      string
	// Activated are the modules whose import sets off a preload of ours.
	Activated []string
	Progress  *session.Progress
	// Trials is nil if the packages are only to be read.
	Trials *trial.Set
	// Command is the first word of the user's own command, which is watched in place of the imports.
	Command string
}

// Facts are those of one machine. Its files are read through Inv as they are needed.
type Facts struct {
	Session *session.Session
	Inv     *inventory.Inventory
	Stock   *Stock
	Wheels  Wheels
	Judge   *gpucode.Judge
	// Components has an entry for each of the catalog's.
	Components []model.Component
	// CuInit is the driver's answer, or nil if it wasn't asked.
	CuInit *model.CuInitAnswer
	// Packages are those under examination. AreNamed says that the user named some.
	Packages []*Package
	AreNamed bool
	// Command is set if the user's own command was watched.
	Command *Command

	surveyor *needs.Surveyor
	company  *company
	owning   map[*pydist.Distribution][]*Package
}

// Gather returns nil while some trial is still to be run. Only a package that can't be surveyed is a problem.
func Gather(s *session.Session, request Request) (*Facts, *model.Problem) {
	inv := s.Inventory
	f := &Facts{Session: s, Inv: inv, AreNamed: len(request.Packages) > 0, surveyor: needs.NewSurveyor(s, request.Activated)}
	f.company = &company{inv: inv}
	subjects, problem := f.subjects(request)
	if problem != nil {
		return nil, problem
	}
	command := f.takeTrials(request, subjects)
	if request.Trials.IsWaiting() {
		return nil, nil
	}
	f.Judge = gpucode.New(inv, inv.GPUs())
	if command != nil {
		f.judgeCommand(request.Command, command)
	} else if problem := f.survey(subjects, request.Progress); problem != nil {
		return nil, problem
	}
	f.Stock, f.Components = takeStock(s), List(s)
	f.Wheels = readWheels(inv, f.Stock)
	return f, nil
}

// takeTrials orders the trials, and takes in those that have been run. It returns the result of the user's command,
// if there is one. It reads no package in depth, so that the round which only orders them is short.
func (f *Facts) takeTrials(request Request, subjects []*subject) *trial.Result {
	if request.Trials == nil {
		return nil
	}
	for _, s := range subjects {
		order := OrderFor(f.Inv, s.Package)
		if s.trial = request.Trials.Result(order); s.trial != nil {
			s.module = order.Modules[0]
			f.surveyor.Saw(s.Name, s.trial.Loaded, s.trial.Offered)
		}
	}
	f.CuInit = askDriver(f.Inv, request.Trials)
	if request.Command != "" {
		return request.Trials.Command()
	}
	return nil
}

// UsesCUDA reports whether a distribution shows some sign of CUDA.
func (f *Facts) UsesCUDA(d *pydist.Distribution) bool { return f.surveyor.Wants.UsesCUDA(d) }

// UsesCUDAApartFrom is UsesCUDA without some of its binaries, which another wheel may have overwritten.
func (f *Facts) UsesCUDAApartFrom(d *pydist.Distribution, paths map[string]bool) bool {
	return f.surveyor.Wants.UsesCUDAApartFrom(d, paths)
}

// SaysCPU reports whether a distribution calls itself the build for the CPU.
func (f *Facts) SaysCPU(d *pydist.Distribution) bool { return f.surveyor.Wants.SaysCPU(d) }

// SurveyOf returns that of any installed distribution, or nil if it is of another major than was asked about.
func (f *Facts) SurveyOf(d *pydist.Distribution) *needs.Survey { return f.surveyor.Installed(d) }

// HasLoaded reports whether some trial loaded a file.
func (f *Facts) HasLoaded(path string) bool { return f.surveyor.HasLoaded(path) }
