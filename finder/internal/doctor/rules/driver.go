package rules

import (
	"cmp"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/ldso"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/version"
)

var driverRules = []Rule{
	{"no-driver", InDriver, ofThisDriver(absentDriver)},
	{"damaged-file", InDriver, ofThisDriver(damagedDrivers)},
	{"unreached-driver", InDriver, ofThisDriver(driverOutOfReach)},
	{"driver-part", InDriver, ofThisDriver(absentDriverParts)},
	{"stray-driver", InDriver, ofThisDriver(linuxDriversUnderWSL)},
	{"driver-mismatch", InDriver, ofThisDriver(kernelModuleOfAnotherRelease)},
	{"compat", InDriver, ofThisDriver(forwardCompatibilityDriver)},
}

// ofThisDriver makes a rule about this machine's driver, which is silent where the question is about another machine.
func ofThisDriver(find func(*facts.Facts) []Finding) func(*facts.Facts) []Finding {
	return func(fs *facts.Facts) []Finding {
		if fs.Inv.Driver().Given {
			return nil
		}
		return forEveryPackage(fs, find(fs))
	}
}

// forEveryPackage is for the driver's faults, which affect every package, and any command that uses the driver.
func forEveryPackage(fs *facts.Facts, found []Finding) []Finding {
	for i, f := range found {
		found[i] = f.affects(fs.Packages...)
		found[i].IsMet = fs.Command != nil && fs.Command.UsesDriver
	}
	return found
}

// absentDriver finds a machine with no libcuda. That is a problem if it has a GPU, as in a container that was given only
// the capability "utility".
func absentDriver(fs *facts.Facts) []Finding {
	if fs.Inv.Driver().Path != "" {
		return nil
	}
	f := remark(model.Say("No NVIDIA driver library was found, so nothing can run on a GPU here").
		Then("Finding and compiling need none. In a container, pass the GPU in (docker run --gpus all)."))
	if fs.Inv.GivenGPUs() == nil && len(fs.Judge.GPUs) > 0 {
		f = problem(model.Say("This machine has a GPU, %s, but not the driver's CUDA library", fs.Judge.GPUs[0]).
			Then("Install that part of the driver, which is libcuda1 on Debian. In a container, set NVIDIA_DRIVER_CAPABILITIES=compute,utility."))
	}
	return one(f.withDriverMiss(fs))
}

func (f Finding) withDriverMiss(fs *facts.Facts) Finding {
	if fs.Command != nil {
		f.Seen = fs.Command.DriverMiss
	}
	return f
}

// damagedDrivers finds a libcuda that can't be loaded, such as the empty file that a container's runtime leaves behind.
func damagedDrivers(fs *facts.Facts) (found []Finding) {
	for _, c := range fs.Stock.Copies(model.Library, "cuda") {
		if c.Flaw != nil && c.Flaw.Failure == model.Unloadable {
			f := problem(model.Say("%s", model.CauseOf{Reason: c.Flaw.Reason}).Then("Reinstall the NVIDIA driver."))
			found = append(found, f.blames(fs, c.Path).explains(cuInitUnanswered))
		}
	}
	return found
}

// driverOutOfReach finds a driver that only our search finds, as in a container that mounts it in /usr/local/nvidia.
func driverOutOfReach(fs *facts.Facts) []Finding {
	inv, driver := fs.Inv, fs.Inv.Driver().Path
	_, isLoaded := inv.Loader.Holder(catalog.DriverSOName)
	if driver == "" || inv.Host.Windows || isLoaded || inv.Loader.Find(catalog.DriverSOName, ldso.RunPath{}) != "" {
		return nil
	}
	dir := inv.Host.Dir(driver)
	f := remarkIf(len(fs.Packages) == 0, model.Say("The driver is in %s, where the loader doesn't look, so programs find no GPU", dir).
		Then(`Add %s to %s, or start them with "cudapathfinder run -- COMMAND".`, dir, inv.Env.LibraryPath()))
	f = f.withDriverMiss(fs).explains(driverLibrary, cuInitUnanswered)
	f.IsRemark = f.IsRemark && f.Seen == nil
	return one(f)
}

// absentDriverParts finds the files that the driver opens late, and lacks. Its strings tell whether this driver does.
// Debian 13's nvidia-driver leaves out libnvidia-nvvm, which few programs need.
func absentDriverParts(fs *facts.Facts) (found []Finding) {
	inv, driver := fs.Inv, fs.Inv.Driver()
	for _, part := range catalog.DriverParts {
		isDue := !inv.Host.Windows && driver.Version != "" && driver.Version.Major() >= part.Since
		if isDue && !needs.IsWithDriver(inv, part.Name) && slices.Contains(inv.LibraryNamesIn(driver.Path), part.Name) {
			found = append(found, remarkIf(part.IsSeldomUsed, model.Say("The driver lacks %s, without which %s fails", part.Name, part.Purpose).
				Then("On Debian it is in %s. In a container, set NVIDIA_DRIVER_CAPABILITIES=all.", part.Debian)))
		}
	}
	return found
}

// linuxDriversUnderWSL finds a driver that apt installed under WSL, where only the one from Windows works.
func linuxDriversUnderWSL(fs *facts.Facts) (found []Finding) {
	h := fs.Inv.Host
	own := h.Join(layout.WSLDriverFolder, catalog.DriverSOName)
	if h.Windows || !h.IsFile(own) {
		return nil
	}
	for _, c := range soundDrivers(fs) {
		if !strings.HasPrefix(h.Real(c.Path), "/usr/lib/wsl/") {
			words := model.Say("%s is a Linux driver, which can't work under WSL, and may be loaded in place of %s", fs.Inv.Files.Describe(c), own)
			found = append(found, problem(words.Then("Remove the package that installed it. Under WSL the driver comes from Windows.")).explains(driverStart))
		}
	}
	return found
}

func soundDrivers(fs *facts.Facts) []*inventory.Candidate {
	return slices.DeleteFunc(fs.Stock.Copies(model.Library, "cuda"), func(c *inventory.Candidate) bool { return c.Flaw != nil })
}

// versionErrors are what the driver answers if its library and its kernel module don't agree.
func versionErrors() []Subject {
	return []Subject{nvmlError(catalog.NVMLVersionMismatch), cuInitError(catalog.CUDADriverMismatch), cuInitError(catalog.CUDACompatUnsupported)}
}

// kernelModuleOfAnotherRelease finds a driver that was updated with no reboot. If cuInit works, nothing is stopped.
func kernelModuleOfAnotherRelease(fs *facts.Facts) []Finding {
	driver, kernel := fs.Inv.Driver(), fs.Inv.KernelDriverVersion()
	if driver.Path == "" || kernel == "" || kernel == driver.Version || isCompatInUse(fs.Inv) {
		return nil
	}
	words := model.Say("The driver's library %s is version %s, but its kernel module is %s", driver.Path, driver.Version, kernel).
		Then("If the driver was just updated, reboot. Otherwise remove that library, so that the kernel module's own is used.")
	return one(remarkIf(fs.CuInit.Works(), words).explains(versionErrors()...))
}

// isCompatInUse also recognises a forward-compatibility driver that a container's runtime has put beside the kernel
// module's own. An update that awaits a reboot differs, as it removes the older library.
func isCompatInUse(inv *inventory.Inventory) bool {
	h, driver, kernel := inv.Host, inv.Driver(), inv.KernelDriverVersion()
	if driver.Path == "" {
		return false
	}
	return inv.IsCompatDriver(driver.Path) ||
		kernel != "" && driver.Version.Compare(kernel) > 0 && h.IsFile(h.Join(h.Dir(h.Real(driver.Path)), "libcuda.so."+string(kernel)))
}

// forwardCompatibilityDriver judges cuda-compat, which works only over certain older kernel modules, and not on a GeForce.
func forwardCompatibilityDriver(fs *facts.Facts) []Finding {
	if !isCompatInUse(fs.Inv) {
		return nil
	}
	driver, machines := fs.Inv.Driver(), machinesOwnRelease(fs)
	compat, hide := model.File{Path: driver.Path, Version: driver.Version}, howToHide(fs.Inv, fs.Inv.Host.Dir(driver.Path))
	isUntried := machines != driver.Version && !fs.CuInit.Works()
	isConsumers := func(gpu model.GPU) bool { return catalog.RefusesCompat(gpu.Name) }
	var words model.Words
	switch branches := fs.Inv.CompatBranches(driver.Path); {
	case machines != "" && driver.Version.Compare(machines) < 0:
		words = model.Say("The compat driver %s comes ahead of the machine's newer driver (%s), so CUDA fails with error 803", compat, machines)
	case fs.CuInit.Returned(catalog.CUDACompatUnsupported) || isUntried && slices.ContainsFunc(fs.Judge.GPUs, isConsumers):
		words = model.Say("The compat driver %s doesn't serve this GPU, so CUDA fails with error 804", compat)
	case fs.CuInit.Returned(catalog.CUDADriverMismatch) || isUntried && machines != "" && branches != nil && !slices.Contains(branches, machines.Major()):
		words = model.Say("The compat driver %s doesn't run over this machine's kernel module, so CUDA fails with error 803", compat)
	default:
		return one(remark(model.Say("The driver in use is the forward-compatibility one, %s", driver.Path).
			Then("It works only on data-centre GPUs, Jetsons and some professional cards. If CUDA reports error 803 or 804: %s", hide)))
	}
	return one(problem(words.Then("%s", hide)).explains(versionErrors()...))
}

// machinesOwnRelease returns that of the kernel module, or failing that of any ordinary driver library, or "".
func machinesOwnRelease(fs *facts.Facts) version.Version {
	release := fs.Inv.KernelDriverVersion()
	for _, c := range soundDrivers(fs) {
		isOrdinary := !fs.Inv.Host.Same(c.Path, fs.Inv.Driver().Path) && !fs.Inv.IsCompatDriver(c.Path)
		if other := fs.Inv.Files.Version(c); isOrdinary && inventory.IsDriverVersion(other) {
			release = cmp.Or(release, other)
		}
	}
	return cmp.Or(release, version.Version(fs.Inv.NVML().Driver))
}
