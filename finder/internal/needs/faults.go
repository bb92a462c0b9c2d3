package needs

import (
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
)

// faults returns the problems among the loader's refusals that are not about CUDA's libraries, each cause once.
// The others become doubts.
func (r *reading) faults() (problems []*model.Problem) {
	type cause struct {
		library string
		kind    reflect.Type
	}
	told, someLoad := map[cause]bool{}, r.someBinaryLoads()
	add := func(fault inventory.Fault, binary string) {
		if guess, isGuess := r.excuseFor(fault, someLoad); isGuess {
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
	for _, problem := range r.account.Unread {
		damaged, _ := problem.Reason.(model.Damaged)
		add(inventory.Fault{Problem: problem, Library: r.inv.Host.Base(damaged.Path)}, damaged.Path)
	}
	return problems
}

// someBinaryLoads leaves out the helpers of a package that has binaries for CUDA. It takes a framework to be sound,
// since a broken one keeps every binary from loading, and would hide which of them are optional.
func (r *reading) someBinaryLoads() bool {
	outcomes := slices.DeleteFunc(slices.Clone(r.outcomes), func(o *Outcome) bool { return o.Binary.ID.Library != nil })
	if forCUDA := slices.DeleteFunc(slices.Clone(outcomes), func(o *Outcome) bool { return !r.account.UsesCUDA(o.Binary) }); len(forCUDA) > 0 {
		outcomes = forCUDA
	}
	return slices.ContainsFunc(outcomes, func(o *Outcome) bool {
		return r.onlyWaitForDriver(slices.DeleteFunc(slices.Clone(o.faults), r.liesInAnotherPackage)...)
	})
}

func (r *reading) liesInAnotherPackage(fault inventory.Fault) bool {
	var path string
	switch reason := fault.Reason.(type) {
	case model.Missing:
		if path = reason.NeededBy; len(r.inv.Packages.Holders(fault.Library)) > 0 { // Its copy can't be read.
			path = r.inv.Packages.Holders(fault.Library)[0].Path
		}
	case model.Damaged:
		path = reason.Path
	case model.MissingSymbols:
		path = reason.NeededBy.Path
	case model.UndefinedSymbols:
		path = reason.NeededBy.Path
	}
	return r.otherOwner(path) != nil
}

// excuseFor returns the guess by which a fault may do no harm. While some binary loads, one that doesn't may be a
// plug-in, or one of several builds, such as one for each FFmpeg. No guess excuses a version that a runtime lacks,
// or a file that is cut short.
func (r *reading) excuseFor(fault inventory.Fault, someLoad bool) (_ model.Guess, isGuess bool) {
	if r.onlyWaitForDriver(fault) {
		return model.WaitsForDriver, true
	}
	someLoad = someLoad && !r.liesInAnotherPackage(fault)
	switch reason := fault.Reason.(type) {
	case model.Missing:
		if fault.Unsure {
			return model.LoadedByOwnCode, true
		}
		return model.SeemsOptional, someLoad
	case model.Unreached:
		return model.LoadedByOwnCode, true
	case model.UndefinedSymbols:
		if r.areDefinedNearby(reason) {
			return model.LoadedByOwnCode, true
		}
		return model.SeemsOptional, r.isNamedForARelease(reason) || someLoad && r.anotherLoadsWith(reason.Linked, reason.NeededBy)
	case model.MissingSymbols:
		return model.SeemsOptional, !reason.Driver && isOthers(reason.Library, reason.NeededBy) && r.anotherLoadsWith([]model.File{reason.Library}, reason.NeededBy)
	case model.Damaged:
		return model.SeemsOptional, someLoad && !errors.Is(reason.Err, binfile.ErrCutShort)
	}
	return 0, false
}

// anotherLoadsWith reports whether, for each other package's library among some that a file links, another binary
// links it and loads. A package may have a build for each release of its framework.
func (r *reading) anotherLoadsWith(linked []model.File, neededBy model.File) bool {
	for _, library := range linked {
		loadsWith := func(o *Outcome) bool {
			return r.onlyWaitForDriver(o.faults...) && o.Load.Closure.Named(r.inv.Host.Base(library.Path)) != nil
		}
		if isOthers(library, neededBy) && !slices.ContainsFunc(r.outcomes, loadsWith) {
			return false
		}
	}
	return true
}

// isNamedForARelease reports whether a file is named for one release of a framework that it links, as ops_torch26.so
// is. Its package chooses among such builds, and may need none of them. A trial shows whether it does.
func (r *reading) isNamedForARelease(reason model.UndefinedSymbols) bool {
	name := pydist.NormalizeName(r.inv.Host.Base(reason.NeededBy.Path))
	return slices.ContainsFunc(reason.Linked, func(library model.File) bool {
		return isOthers(library, reason.NeededBy) && strings.Contains(name, library.Owner.Name+strconv.Itoa(library.Owner.Version.Major()))
	})
}

func isOthers(library, neededBy model.File) bool {
	return library.Owner.Name != "" && library.Owner != neededBy.Owner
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
	paths := slices.Clone(r.account.Package.Binaries)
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

// doubtAided tells of the libraries outside the catalog that a binary gets only if something has loaded them:
// the package's own, and those of a framework that it doesn't require.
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
