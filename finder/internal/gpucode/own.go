package gpucode

import (
	"cmp"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/fatbin"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
)

// ownCode is the GPU code that a package compiled itself.
type ownCode struct {
	// builds groups the files that do one job, of which the package loads the one that suits the GPU.
	builds [][]file
	// core is the file that the rest can't do without, or nil.
	core *file
}

// newOwnCode sorts the files that have code. All are all the package's binaries.
func newOwnCode(files []file, all []*inventory.Candidate) (own ownCode) {
	var jobs []string
	for _, f := range files {
		job := jobOf(f)
		at := slices.Index(jobs, job)
		if at < 0 {
			at, jobs, own.builds = len(jobs), append(jobs, job), append(own.builds, nil)
		}
		own.builds[at] = append(own.builds[at], f)
	}
	own.core = own.coreAmong(all)
	return own
}

// jobOf returns a file's path, less the numbers that say what it was built for: a GPU that it has code for, or
// a release of CUDA. So sm90/ops.so and sm100/ops.so are builds for one job, and so are ops_cuda124.so and
// ops_cuda130.so. conv2d.so and conv3d.so are not.
func jobOf(f file) (job string) {
	const digits = "0123456789"
	targets, rest := f.code.Targets(), f.Path
	for at := strings.IndexAny(rest, digits); at >= 0; at = strings.IndexAny(rest, digits) {
		job, rest = job+rest[:at], rest[at:]
		number := strings.TrimRight(rest[:len(rest)-len(strings.TrimLeft(rest, digits+"."))], ".")
		rest = rest[len(number):]
		isTarget := func(name string) bool { return targets["sm_"+name]+targets["compute_"+name] > 0 }
		switch word := strings.TrimRight(job, "_-v"); {
		case strings.HasSuffix(word, "cu") || strings.HasSuffix(word, "cuda"):
		case isTarget(number) || isTarget(number+"a") || isTarget(number+"f"):
			rest = strings.TrimLeft(rest, "af")
		default:
			job += number
		}
	}
	return job + rest
}

// coreAmong returns the file that holds most of the modules, if another of the package's binaries links it.
// Where libtorch_cuda.so lacks a GPU, it is no help that libtorch_cuda_linalg.so has code for it.
func (o ownCode) coreAmong(all []*inventory.Candidate) *file {
	modules := o.combined().Modules()
	for _, builds := range o.builds {
		f := builds[0]
		linksIt := func(c *inventory.Candidate) bool { return c.File != nil && slices.Contains(c.File.Needed, f.Name) }
		if len(builds) == 1 && 2*f.code.Modules() > modules && !f.code.Specific() && slices.ContainsFunc(all, linksIt) {
			return &f
		}
	}
	return nil
}

func (o ownCode) combined() fatbin.Code { return combine(slices.Concat(o.builds...)) }

func combine(files []file) (all fatbin.Code) {
	for _, f := range files {
		all = fatbin.Combine(all, f.code)
	}
	return all
}

// usedOn returns the files that decide the verdict: the best build for each job, or a core that doesn't run.
func (o ownCode) usedOn(on fatbin.Device) (used []file) {
	if o.core != nil && o.core.code.On(on).Runs() == model.RunsNo {
		return []file{*o.core}
	}
	for _, builds := range o.builds {
		used = append(used, slices.MinFunc(builds, func(a, b file) int { return compareFits(a.code.On(on), b.code.On(on)) }))
	}
	return used
}

// compareFits puts the better first. Of two that don't run, that is one which a newer driver would run.
func compareFits(a, b fatbin.Fit) int {
	bestFirst := []model.Runs{model.RunsYes, model.RunsJIT, model.RunsUnknown, model.RunsPartly, model.RunsNo}
	return cmp.Or(slices.Index(bestFirst, a.Runs())-slices.Index(bestFirst, b.Runs()), driverWanted(b)-driverWanted(a))
}

func (o ownCode) served() []model.Served {
	return servedBy(o.combined(), func(on fatbin.Device) model.Runs { return combine(o.usedOn(on)).On(on).Runs() })
}

// servedBy returns the GPUs that any of some code serves, each with the verdict of a rule for several files.
func servedBy(code fatbin.Code, rule func(fatbin.Device) model.Runs) (served []model.Served) {
	for _, each := range Served(code) {
		each.Runs = rule(fatbin.Device{GPU: fatbin.Capability(each.Capability)})
		if each.Runs != model.RunsNo {
			served = append(served, each)
		}
	}
	return served
}

// driverWanted returns the oldest branch of the driver under which more of some code would run, or zero.
func driverWanted(fit fatbin.Fit) (branch int) {
	if fit.NeedsZstd {
		branch = catalog.DriverOfRelease(catalog.ReadsZstd)
	}
	if fit.NeedsPTX != "" {
		release, _ := catalog.ReleaseForPTX(fit.NeedsPTX)
		branch = max(branch, release.Driver)
	}
	return branch
}
