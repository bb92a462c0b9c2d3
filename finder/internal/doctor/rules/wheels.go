package rules

import (
	"cmp"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
)

// These rules compare the installed distributions with each other, and with their RECORDs.
var wheelRules = []Rule{
	{"collision", InWheels, collisions},
	{"placeholder", InWheels, placeholders},
	{"damaged-wheel", InWheels, damagedWheels},
	{"damaged-wheel", InWheels, condaPackagesThatPipRemoved},
}

// collisions finds the pairs that install one file, as onnxruntime and onnxruntime-gpu do. If the GPU's files are on top,
// and another package requires the CPU's name, that is as good as it can be.
func collisions(fs *facts.Facts) (found []Finding) {
	for _, pair := range fs.Wheels.Collisions {
		a, b := pair.First, pair.Second
		reason := model.Collision{First: a.Release(), Second: b.Release(), Paths: librariesFirst(fs, pair.Paths)}
		isAtItsBest := false
		for w, other := range map[*facts.Wheel]*facts.Wheel{a: b, b: a} {
			if isInPlace(fs, w, pair.Paths) && !isInPlace(fs, other, pair.Paths) && a.Name() != b.Name() {
				reason.OnTop = w.Name()
			}
			if w.Listed == nil && fs.UsesCUDAApartFrom(w.Distribution, w.Shared) && !fs.UsesCUDAApartFrom(other.Distribution, other.Shared) {
				reason.ForGPU = w.Name()
				isAtItsBest = reason.OnTop == w.Name() && len(fs.Inv.Packages.Demands().On(other.Name())) > 0
			}
		}
		owners := slices.Concat(fs.PackagesOf(a.Distribution), fs.PackagesOf(b.Distribution))
		if isAtItsBest {
			found = append(found, remark(reason).affects(owners...))
			continue
		}
		f := remarkIf(cmp.Or(a.Listed, b.Listed) == nil && len(owners) == 0, reason).about(release(a.Name()), release(b.Name()))
		found = append(found, f.blames(fs, pair.Paths...).stops(owners...).explains(cudaOfEach(owners)...))
	}
	return found
}

// cudaOfEach is for variants of one package. The one on top may be for a major that isn't installed.
func cudaOfEach(packages []*facts.Package) (subjects []Subject) {
	for _, p := range packages {
		subjects = append(subjects, cudaOf(p))
	}
	return subjects
}

func isInPlace(fs *facts.Facts, w *facts.Wheel, paths []string) bool {
	return !slices.ContainsFunc(paths, func(path string) bool {
		info, err := fs.Inv.Host.Stat(path)
		return err != nil || w.Sizes[path] != info.Size
	})
}

// placeholders finds a wheel that only reserves its name on PyPI, such as nvidia-cublas-cu13.
func placeholders(fs *facts.Facts) (found []Finding) {
	majors := fs.Stock.Majors()
	if majors == nil {
		majors = catalog.Majors()
	}
	for _, w := range fs.Wheels.All {
		if w.Listed == nil || len(w.Sizes) > 0 {
			continue
		}
		inName := catalog.MajorInName(w.Name())
		major := cmp.Or(inName, slices.Max(majors))
		real := w.Listed.WheelFor(major)
		if real != "" && (strings.HasPrefix(string(w.Version), "0.0") || inName != 0 && real != w.Name()) {
			found = append(found, problem(model.Placeholder{Wheel: w.Release(), CUDA: major, Real: real}))
		}
	}
	return found
}

// damagedWheels finds files that are lost, or that a full disk cut short. Sizes tell enough, and take no reading.
func damagedWheels(fs *facts.Facts) (found []Finding) {
	for _, w := range fs.Wheels.All {
		if w.Listed == nil && fs.PackagesOf(w.Distribution) == nil {
			continue
		}
		if missing, changed := damageTo(fs, w); len(missing)+len(changed) > 0 {
			f := problem(model.DamagedWheel{Wheel: w.Release(), Missing: librariesFirst(fs, missing), Changed: librariesFirst(fs, changed)})
			found = append(found, f.blames(fs, slices.Concat(missing, changed)...).stops(fs.PackagesOf(w.Distribution)...))
		}
	}
	return found
}

// damageTo leaves out what another wheel has overwritten. For two of CUDA's wheels that is everything, since the cure of
// their collision puts all the files back.
func damageTo(fs *facts.Facts, w *facts.Wheel) (missing, changed []string) {
	if w.Listed != nil && len(w.Shared) > 0 {
		return nil, nil
	}
	for path, size := range w.Sizes {
		switch info, err := fs.Inv.Host.Stat(path); {
		case w.Shared[path] || strings.HasSuffix(path, ".py") || w.Listed == nil && mayDiffer(fs, w.Distribution, path):
		case err != nil:
			missing = append(missing, path)
		case size >= 0 && info.Size != size:
			changed = append(changed, path)
		}
	}
	return missing, changed
}

// mayDiffer excuses a binary that can still be read, since strip changes sound ones. Conda changes and moves
// files without telling RECORD.
func mayDiffer(fs *facts.Facts, d *pydist.Distribution, path string) bool {
	_, flaw := fs.Inv.Loader.Read(path)
	_, isListed := d.Lists(path)
	_, isInSite := fs.Inv.Host.Relative(d.Site, path)
	return flaw == nil || !isListed || !isInSite || d.Installer() == "conda"
}

// librariesFirst sorts paths so that the one to name is the one that matters most.
func librariesFirst(fs *facts.Facts, paths []string) []string {
	paths = slices.Sorted(slices.Values(paths))
	if at := slices.IndexFunc(paths, func(path string) bool { return !fs.Inv.FileTarget(fs.Inv.Host.Base(path)).IsForeign() }); at > 0 {
		paths[0], paths[at] = paths[at], paths[0]
	}
	return paths
}

// condaPackagesThatPipRemoved finds a GPU package that conda still lists, after "pip uninstall torch" took its files.
func condaPackagesThatPipRemoved(fs *facts.Facts) (found []Finding) {
	for _, p := range fs.Inv.Conda.ForCUDA() {
		for _, name := range p.Distributions {
			if !p.IsForCPU() && !fs.AreNamed && fs.Inv.Sites.Distributions.Named(name) == nil {
				reason := model.CondaFilesGone{Package: model.Release{Name: p.Name, Version: p.Version}, Distribution: name}
				found = append(found, problem(reason).explains(release(name)))
			}
		}
	}
	return found
}
