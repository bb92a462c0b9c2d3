// Package dl loads what package finder plans, for Go programs. It needs cgo.
//
//	libraries, err := dl.Preload(finder.Search{CUDA: "12"}, "cublas")
package dl

import (
	"cmp"
	"unsafe"

	"cudapathfinder/finder"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/native"
	"cudapathfinder/finder/internal/readahead"
	"cudapathfinder/finder/internal/report"
)

// Library is a loaded library. It is never unloaded.
type Library struct {
	finder.Found
	Handle unsafe.Pointer
}

// Symbol returns the address of one of the library's symbols, or nil.
func (l Library) Symbol(name string) unsafe.Pointer { return native.Symbol(l.Handle, name) }

// Process describes this process, with the libraries that it has loaded.
func Process() (*finder.Process, error) {
	process := finder.CurrentProcess()
	loaded, loaderPath, err := native.Snapshot()
	for _, library := range loaded {
		process.Loaded = append(process.Loaded, finder.Loaded(library))
	}
	process.LoaderPath = loaderPath
	return process, err
}

// Finder returns a Finder for this process as it is now, which can also ask NVML about the GPUs.
// NVML then runs in this process, with no time limit.
func Finder(search finder.Search) (finder.Finder, error) {
	process, err := Process()
	askNVML := func(path string) finder.NVMLAnswer { return finder.NVMLAnswer(native.AskNVML(path)) }
	return finder.Finder{Search: search, Process: process, NVML: askNVML}, err
}

// Preload loads components or files, and makes their symbols global.
func Preload(search finder.Search, names ...string) ([]Library, error) {
	libraries, _, err := Load(search, finder.Request{Names: names, Global: true})
	return libraries, err
}

// Load plans a request and carries it out. The warnings tell of mismatches that aren't known to fail.
func Load(search finder.Search, request finder.Request) (libraries []Library, warnings []string, _ error) {
	request.Load = true
	var kept []string
	for range native.MaxPlans {
		f, err := Finder(search)
		if err != nil {
			return nil, nil, err
		}
		plan, err := f.Plan(request)
		if err != nil {
			return nil, nil, err
		}
		stopReading := readahead.Start(host.Native{}, plan.ReadAhead)
		handles, err := carryOut(plan.Steps, &kept)
		stopReading()
		if err != nil {
			return nil, nil, err
		}
		if len(handles) == len(plan.Steps) {
			for _, found := range plan.Found {
				libraries = append(libraries, Library{found, handles[found.Step]})
			}
			return libraries, plan.Warnings, nil
		}
	}
	return nil, nil, &finder.Error{Failure: finder.ErrBroken, Message: report.Cause(model.Say("other threads kept changing which libraries are loaded"))}
}

// carryOut returns a handle for each step. It stops short if another thread has overtaken the plan.
func carryOut(steps []finder.Step, kept *[]string) (handles []unsafe.Pointer, _ error) {
	for _, step := range steps {
		handle, outcome, loaderSaid := native.Open(model.Step(step))
		switch {
		case outcome == native.Opened:
			*kept = append(*kept, cmp.Or(step.Path, step.Name))
		case step.Optional:
		case outcome == native.Overtaken:
			return handles, nil
		case outcome == native.Refused:
			return nil, finder.Refused(cmp.Or(step.Path, step.Name), loaderSaid, *kept)
		}
		handles = append(handles, handle)
	}
	return handles, nil
}
