package needs

import (
	"errors"
	"reflect"
	"slices"

	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
)

// faults returns the problems among the loader's refusals that are not about CUDA's libraries, each cause once.
// The others become doubts.
func (r *reading) faults() (problems []*model.Problem) {
	type cause struct {
		library string
		kind    reflect.Type
	}
	told := map[cause]bool{}
	add := func(fault inventory.Fault, binary string) {
		if guess, isGuess := r.excuseFor(fault); isGuess {
			r.doubt(guess, fault.Library, fault.Problem, binary)
		} else if key := (cause{fault.Library, reflect.TypeOf(fault.Reason)}); !told[key] {
			told[key], problems = true, append(problems, r.asProblem(fault))
		}
	}
	for _, o := range r.outcomes {
		for _, fault := range o.faults {
			add(fault, o.Binary.Path)
		}
		r.doubtAided(o)
	}
	for _, problem := range r.usage.Unread {
		damaged, _ := problem.Reason.(model.Damaged)
		add(inventory.Fault{Problem: problem, Library: r.inv.Host.Base(damaged.Path)}, damaged.Path)
	}
	return problems
}

// excuseFor returns the guess by which a fault may do no harm. In a package with several binaries, one that doesn't load
// may be a plug-in, or one of several builds, such as one for each FFmpeg. A trial shows whether it is. No guess excuses
// what is wrong with the machine or the install: an old runtime, an executable stack, the driver, or a file that
// is cut short or is another package's.
func (r *reading) excuseFor(fault inventory.Fault) (_ model.Guess, isGuess bool) {
	if r.onlyWaitForDriver(fault) {
		return model.WaitsForDriver, true
	}
	mayBePlugIn := r.hasSeveralBinaries()
	switch reason := fault.Reason.(type) {
	case model.Missing:
		if fault.Unsure {
			return model.LoadedByOwnCode, true
		}
		return model.SeemsOptional, mayBePlugIn && !reason.Target.Driver
	case model.Unreached:
		return model.LoadedByOwnCode, true
	case model.UndefinedSymbols:
		if r.areDefinedNearby(reason) {
			return model.LoadedByOwnCode, true
		}
		return model.SeemsOptional, mayBePlugIn
	case model.MissingSymbols:
		return model.SeemsOptional, mayBePlugIn && !reason.Driver
	case model.Damaged:
		return model.SeemsOptional, mayBePlugIn && r.otherOwner(reason.Path) == nil && !errors.Is(reason.Err, binfile.ErrCutShort)
	}
	return 0, false
}

// hasSeveralBinaries counts neither the libraries that its binaries link, nor its copies of CUDA's.
func (r *reading) hasSeveralBinaries() bool {
	count := len(r.usage.Unread)
	for _, o := range r.outcomes {
		if o.Binary.ID.Library == nil {
			count++
		}
	}
	return count > 1
}

func (r *reading) asProblem(fault inventory.Fault) *model.Problem {
	if missing, ok := fault.Reason.(model.Missing); ok && missing.Target.Driver {
		return model.Fail(model.NotFound, model.MissingDriverFile{Name: fault.Library, NeededBy: missing.NeededBy})
	}
	return fault.Problem
}

// areDefinedNearby reports whether the package's other binaries, or those of a package that it links or requires,
// have some symbols. The package may make those global first, as onnxruntime does for its providers.
func (r *reading) areDefinedNearby(reason model.UndefinedSymbols) bool {
	paths := slices.Clone(r.usage.Package.Binaries)
	for _, d := range r.neighbours(reason.Linked) {
		paths = append(paths, r.inv.Packages.BinariesOf(d)...)
	}
	lacking := slices.Clone(reason.Symbols)
	for _, path := range paths {
		if file := r.inv.ReadNative(path); file != nil {
			lacking = slices.DeleteFunc(lacking, func(symbol string) bool { return file.Provides(binfile.Import{Name: symbol}) })
		}
	}
	return len(lacking) == 0
}

// doubtAided adds a doubt for each library outside the catalog that a binary links and has no run path to. It loads only
// if the package has first loaded its own copy, or the user has imported a framework that it doesn't require.
func (r *reading) doubtAided(o *Outcome) {
	if o.Load == nil || !r.onlyWaitForDriver(o.faults...) { // A binary that wouldn't load anyway has been told of.
		return
	}
	for _, link := range o.Binary.Links {
		object := o.Load.Closure.Named(link.Target.Name)
		isOwn := link.Kind == inventory.Aided && object != nil && object.Aided && r.preloader.Loading != model.ByPreload
		if isOwn || link.Kind == inventory.Unmet && object != nil {
			unreached := model.Unreached{NeededBy: link.From.Path, Name: link.Target.Name, Path: object.Path}
			r.doubt(model.LoadedByOwnCode, link.Target.Name, model.Fail(model.NotFound, unreached), o.Binary.Path)
		}
	}
}
