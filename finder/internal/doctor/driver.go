package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/resolve"
)

// newestMajor returns the newest known major that a driver runs, or zero.
func newestMajor(driver resolve.Driver) (newest int) {
	for _, minimum := range catalog.MinimumDriver {
		if driver.Version != "" && driver.Runs(minimum.CUDA) {
			newest = minimum.CUDA
		}
	}
	return newest
}

func (e *exam) checkDriver() {
	driver, copies := e.Driver(), e.Copies(model.Library, "cuda")
	for _, c := range copies {
		if c.Flaw != nil && c.Flaw.Failure == model.Unloadable {
			e.problem("damaged-file", "%s", c.Flaw.Cause).Advice = "Reinstall the NVIDIA driver."
		}
	}
	if driver.Path == "" {
		e.remark("no-driver", "No NVIDIA driver library was found, so nothing can run on a GPU here").Advice =
			"Finding and compiling need none. In a container, pass the GPU in (docker run --gpus all)."
		return
	}
	others := slices.DeleteFunc(copies, func(c *resolve.Copy) bool { return c.Flaw != nil || e.Host.Same(c.Path, driver.Path) })
	e.checkDriverAge(driver)
	e.checkStrayDrivers(others)
	if kernel := e.Layout.KernelDriverVersion(); e.isCompat(driver.Path) {
		e.checkCompat(driver, others, kernel)
	} else if kernel != "" && kernel != driver.Version {
		e.problem("driver-mismatch", "The driver's library %s is version %s, but its kernel module is %s", driver.Path, driver.Version, kernel).Advice =
			"If the driver was just updated, reboot. Otherwise remove that library, so that the kernel module's own is used."
	}
}

func (e *exam) checkDriverAge(driver resolve.Driver) {
	for _, major := range e.majors() {
		if driver.Runs(major) {
			continue
		}
		finding := e.problem("old-driver", "CUDA %d is installed, but it needs driver %d, and this one is %s", major, resolve.MinimumDriver(major), driver.Version)
		// A toolkit of the machine's that this environment never reaches does no harm.
		finding.Remark = slices.ContainsFunc(e.majors(), driver.Runs) &&
			!slices.ContainsFunc(e.libraries, func(l library) bool { return l.CUDA == major && managed(l.Source) })
		finding.Advice = fmt.Sprintf("Update the driver to %d or later.", resolve.MinimumDriver(major))
		if newest := newestMajor(driver); newest != 0 {
			finding.Advice += fmt.Sprintf(" Or install packages that are built for CUDA %d.", newest)
		}
	}
}

// checkStrayDrivers looks for a Linux driver under WSL, where only the one from Windows works.
func (e *exam) checkStrayDrivers(others []*resolve.Copy) {
	wsl := e.Host.Join(layout.WSLDriverFolder, "libcuda.so.1")
	if e.Host.Windows || !e.Host.IsFile(wsl) {
		return
	}
	for _, c := range append(others, e.Inspect(e.Driver().Path)) {
		if !strings.HasPrefix(e.Host.Real(c.Path), "/usr/lib/wsl/") {
			e.problem("stray-driver", "%s is a Linux driver, which can't work under WSL, and may be loaded in place of %s", e.Describe(c), wsl).Advice =
				"Remove the package that installed it. Under WSL the driver comes from Windows."
		}
	}
}

func (e *exam) isCompat(path string) bool {
	inCompat := func(path string) bool {
		dir := e.Host.Dir(path)
		return strings.HasPrefix(e.Host.Base(dir), "compat") || e.Host.Base(e.Host.Dir(dir)) == "compat"
	}
	return inCompat(path) || inCompat(e.Host.Real(path))
}

// checkCompat judges a forward-compatibility driver, which works only over an older kernel module.
func (e *exam) checkCompat(driver resolve.Driver, others []*resolve.Copy, hostVersion string) {
	for _, c := range others {
		if version := e.Version(c); !e.isCompat(c.Path) && layout.IsDriverVersion(version) {
			hostVersion = cmp.Or(hostVersion, version)
		}
	}
	if hostVersion == "" || host.CompareNumbered(driver.Version, hostVersion) >= 0 {
		e.remark("compat", "The driver in use is the forward-compatibility one, %s", driver.Path).Advice =
			"It works only on data-centre GPUs. If CUDA reports error 803 or 804: " + e.howToHide(e.Host.Dir(driver.Path))
		return
	}
	e.problem("compat", "The compat driver %s (%s) comes ahead of the machine's newer driver (%s), so CUDA fails with error 803",
		driver.Path, driver.Version, hostVersion).Advice = e.howToHide(e.Host.Dir(driver.Path))
}

// checkStubs looks for link-time stand-ins where the loader would take them for the real thing.
func (e *exam) checkStubs() {
	for _, dir := range e.libraryPath() {
		names, _ := e.Host.List(dir)
		for _, name := range slices.Sorted(slices.Values(names)) {
			if catalog.Identify(name, e.Host.Windows).Library != nil && e.IsStub(e.Host.Join(dir, name)) {
				e.problem("stub", "%s holds stubs, which serve only for linking, and is on %s", dir, e.Layout.LibraryPathVariable()).Advice = e.howToHide(dir)
				break
			}
		}
	}
	if c := e.LoaderCopy("libcuda.so.1", layout.RunPath{}); c != nil && e.IsStub(c.Path) && !e.onLibraryPath(c.Folder) {
		e.problem("stub", "%s is a stub, which the loader would take for the driver", c.Path).Advice = "Remove that file."
	}
}
