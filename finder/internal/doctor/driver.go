package doctor

import (
	"cmp"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/gpucode"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/ldso"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/version"
)

// driverCheck looks at the driver, whose faults hurt every package.
type driverCheck struct {
	inv      *inventory.Inventory
	stock    *stock
	found    *findings
	packages []examined
	judge    *gpucode.Judge
	// cuInit is nil if that wasn't called.
	cuInit *model.CuInitAnswer
}

func (e driverCheck) run() {
	first := len(e.found.list)
	e.checkInstalled()
	e.checkStubs()
	e.checkStart(e.found.list[first:])
	for _, f := range e.found.list[first:] {
		for _, p := range e.packages {
			f.hurts(p)
		}
	}
	e.checkMajors(e.inv.Driver())
}

func (e driverCheck) checkInstalled() {
	if e.inv.Driver().Given { // The question is about another machine.
		return
	}
	driver, copies := e.inv.Driver(), e.stock.copies(model.Library, "cuda")
	for _, c := range copies {
		if c.Flaw != nil && c.Flaw.Failure == model.Unloadable {
			e.found.blame(e.found.problem("damaged-file", model.DamagedDriver{Flaw: c.Flaw.Reason}), c.Path)
		}
	}
	if driver.Path == "" {
		e.found.remark("no-driver", model.NoDriver{})
		return
	}
	others := slices.DeleteFunc(copies, func(c *inventory.Candidate) bool { return c.Flaw != nil || e.inv.Host.Same(c.Path, driver.Path) })
	e.checkReach(driver)
	e.checkParts(driver)
	e.checkStrayDrivers(others)
	if kernel := e.inv.KernelDriverVersion(); e.isCompat(driver.Path) || e.isMountedOver(driver, kernel) {
		e.checkCompat(driver, others, kernel)
	} else if kernel != "" && kernel != driver.Version {
		e.found.problem("driver-mismatch", model.KernelMismatch{Library: model.File{Path: driver.Path, Version: driver.Version}, Kernel: kernel})
	} else {
		e.checkForeignFiles(driver)
	}
}

// checkReach looks for a driver that only our search finds, as in a container that mounts it in /usr/local/nvidia.
func (e driverCheck) checkReach(driver inventory.Driver) {
	const name = "libcuda.so.1"
	if _, isLoaded := e.inv.Loader.Holder(name); !e.inv.Host.Windows && !isLoaded && e.inv.Loader.Find(name, ldso.RunPath{}) == "" {
		reason := model.UnreachedDriver{Folder: e.inv.Host.Dir(driver.Path), Variable: e.inv.Env.LibraryPath()}
		e.found.add("unreached-driver", len(e.packages) == 0, reason)
	}
}

// checkParts looks for the files that the driver opens late. Its strings tell whether this driver does.
func (e driverCheck) checkParts(driver inventory.Driver) {
	for _, part := range catalog.DriverParts {
		isDue := !e.inv.Host.Windows && driver.Version != "" && driver.Version.Major() >= part.Since
		if isDue && !needs.IsWithDriver(e.inv, part.Name) && slices.Contains(e.inv.LibraryNamesIn(driver.Path), part.Name) {
			e.found.problem("driver-part", model.MissingDriverFile{Name: part.Name, Purpose: part.Purpose})
		}
	}
}

// checkMajors looks for an installed major that can't run here. Each package's own checks say whom that hurts.
func (e driverCheck) checkMajors(driver inventory.Driver) {
	runs := func(major int) bool { return driver.Runs(major) && !e.judge.AllDroppedBy(major) }
	for _, major := range e.stock.majors() {
		if runs(major) {
			continue
		}
		// A toolkit of the machine's that this environment never reaches does no harm.
		isHarmless := slices.ContainsFunc(e.stock.majors(), runs) &&
			!slices.ContainsFunc(e.stock.libraries, func(l library) bool { return l.CUDA == major && managed(l.Source) })
		if gpus := e.judge.GPUs; e.judge.AllDroppedBy(major) {
			e.found.add(gpucode.CheckDropped, isHarmless || gpus[0].Guessed, e.judge.Dropped(major, gpus[0]))
		} else {
			e.found.add("old-driver", isHarmless, driver.TooOldFor(major, ""))
		}
	}
}

// foldDroppedGPUs takes back what only follows from a major's dropping a GPU: the advice of a newer driver,
// and a remark on each optional library.
func foldDroppedGPUs(found *findings, judge *gpucode.Judge) {
	var dropped []model.GPU
	for _, f := range found.list {
		if reason, ok := f.Reason.(model.MajorDropsGPU); ok {
			dropped = append(dropped, reason.GPU)
		}
	}
	found.list = slices.DeleteFunc(found.list, func(f *finding) bool {
		switch reason := f.Reason.(type) {
		case model.DriverTooOld:
			return dropped != nil && judge.AllDroppedBy(reason.CUDA)
		case model.NoCodeForGPU:
			return reason.Optional && slices.Contains(dropped, reason.GPU)
		}
		return false
	})
}

// checkStrayDrivers looks for a Linux driver under WSL, where only the one from Windows works.
func (e driverCheck) checkStrayDrivers(others []*inventory.Candidate) {
	h := e.inv.Host
	wsl := h.Join(layout.WSLDriverFolder, "libcuda.so.1")
	if h.Windows || !h.IsFile(wsl) {
		return
	}
	for _, c := range append(others, e.inv.Files.Inspect(e.inv.Driver().Path)) {
		if !strings.HasPrefix(h.Real(c.Path), "/usr/lib/wsl/") {
			e.found.problem("stray-driver", model.DriverUnderWSL{Stray: e.inv.Files.Describe(c), Own: wsl})
		}
	}
}

func (e driverCheck) isCompat(path string) bool {
	h := e.inv.Host
	inCompat := func(path string) bool {
		folder := h.Base(h.Dir(path))
		return strings.HasPrefix(folder, "compat") || strings.Contains(folder, "cuda-compat") || h.Base(h.Dir(h.Dir(path))) == "compat"
	}
	return inCompat(path) || inCompat(h.Real(path))
}

// isMountedOver recognises a forward-compatibility driver that a container's runtime has put beside the
// kernel module's own. An update that awaits a reboot differs, as it removes the older library.
func (e driverCheck) isMountedOver(driver inventory.Driver, kernel version.Version) bool {
	h := e.inv.Host
	return kernel != "" && driver.Version.Compare(kernel) > 0 && h.IsFile(h.Join(h.Dir(h.Real(driver.Path)), "libcuda.so."+string(kernel)))
}

// checkCompat judges a forward-compatibility driver, which works only over an older kernel module.
func (e driverCheck) checkCompat(driver inventory.Driver, others []*inventory.Candidate, machines version.Version) {
	for _, c := range others {
		if other := e.inv.Files.Version(c); !e.isCompat(c.Path) && inventory.IsDriverVersion(other) {
			machines = cmp.Or(machines, other)
		}
	}
	machines = cmp.Or(machines, version.Version(e.inv.NVML().Driver))
	reason := model.CompatDriver{Library: model.File{Path: driver.Path, Version: driver.Version}, Folder: loaderFolder(e.inv, e.inv.Host.Dir(driver.Path))}
	if machines != "" && driver.Version.Compare(machines) < 0 {
		reason.Newer = machines
	}
	isConsumers := func(gpu model.GPU) bool { return catalog.RefusesCompat(gpu.Name) }
	reason.Refused = e.cuInit.Returned(catalog.CUDACompatUnsupported) ||
		machines != driver.Version && !e.cuInit.Works() && slices.ContainsFunc(e.judge.GPUs, isConsumers)
	e.found.add("compat", reason.Newer == "" && !reason.Refused && !e.cuInit.Returned(catalog.CUDADriverMismatch), reason)
}

// checkStubs looks for link-time stand-ins where the loader would take them for the real thing.
func (e driverCheck) checkStubs() {
	h := e.inv.Host
	for _, dir := range libraryPath(e.inv) {
		names, _ := h.List(dir)
		if slices.ContainsFunc(names, func(name string) bool {
			return catalog.Identify(name, h.Windows).Library != nil && e.inv.Files.IsStub(h.Join(dir, name))
		}) {
			e.found.problem("stub", model.StubsOnPath{Folder: loaderFolder(e.inv, dir)})
		}
	}
	if c := e.inv.LoadersCopy("libcuda.so.1", ldso.RunPath{}); c != nil && c.IsStub() && !onLibraryPath(e.inv, c.Folder) {
		e.found.problem("stub", model.StubAsDriver{Path: c.Path})
	}
}
