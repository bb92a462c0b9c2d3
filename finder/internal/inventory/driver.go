package inventory

import (
	"cmp"
	"strconv"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/ldso"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/version"
)

// Driver describes the NVIDIA driver. It is learnt without loading it.
type Driver struct {
	// Path is empty if there is no driver library, and Version if that can't be told.
	Path    string
	Version version.Version
	// Given says that Version is from --driver or its variable, and says nothing of the library at Path.
	Given bool
	// reportedCUDA is the newest release that the driver runs, if NVML has told it.
	reportedCUDA version.Version
}

// Driver returns the driver to answer for: the installed one, with the version that the user gave, if any.
func (inv *Inventory) Driver() Driver {
	driver := inv.InstalledDriver()
	if given := inv.Hardware.Given.Driver; given != "" {
		return Driver{Path: driver.Path, Version: given, Given: true}
	}
	return driver
}

// InstalledDriver returns the first sound copy of the driver's library. It doesn't run NVML, but uses
// NVML's answer once GPUs has asked for that.
func (inv *Inventory) InstalledDriver() Driver {
	if inv.driver == nil {
		driver := inv.readDriver()
		inv.driver = &driver
	}
	return *inv.driver
}

func (inv *Inventory) readDriver() (driver Driver) {
	if c := inv.DriverLibrary("cuda"); c != nil {
		driver.Path, driver.Version = c.Path, inv.Files.Version(c)
	}
	// The library's own version comes first: a forward-compatibility driver is newer than NVML says.
	if !IsDriverVersion(driver.Version) {
		driver.Version = cmp.Or(inv.KernelDriverVersion(), inv.nvmlDriverVersion())
	}
	if driver.Version == "" && driver.Path != "" {
		driver.Version = inv.wslDriverVersion(driver.Path)
	}
	if driver.Version != "" && driver.Version == inv.nvmlDriverVersion() && inv.nvml.CUDA > 0 {
		driver.reportedCUDA = version.Of(inv.nvml.CUDA/1000, inv.nvml.CUDA%1000/10)
	}
	return driver
}

func (inv *Inventory) nvmlDriverVersion() version.Version {
	if !IsDriverVersion(version.Version(inv.NVML().Driver)) {
		return ""
	}
	return version.Version(inv.nvml.Driver)
}

// DriverLibrary returns the first sound copy of one of the driver's components, or nil.
func (inv *Inventory) DriverLibrary(name string) *Candidate {
	return inv.Candidates.driverLibrary(name)
}

// DriverDamage returns what is wrong with the first copy of the driver's library that can't be read as one, or nil.
// A stub, or a copy for another CPU, is no driver at all.
func (inv *Inventory) DriverDamage() *model.Problem {
	for c := range inv.Candidates.All(inv.LibraryTarget(catalog.LibraryNamed("cuda"))) {
		if c.Flaw != nil && (c.File == nil || c.Flaw.Failure == model.Unloadable) {
			return c.Flaw
		}
	}
	return nil
}

// HasDriverOn reports whether a file with a run path would get a sound copy of the driver's library.
func (inv *Inventory) HasDriverOn(runPath ldso.RunPath) bool {
	c := inv.LoadersCopy(catalog.DriverSOName, runPath)
	return c != nil && c.Flaw == nil
}

// KernelDriverVersion returns the version of NVIDIA's kernel module, or "".
func (inv *Inventory) KernelDriverVersion() version.Version {
	if inv.Host.Windows {
		return ""
	}
	for _, path := range []string{"/sys/module/nvidia/version", "/proc/driver/nvidia/version"} {
		for word := range strings.FieldsSeq(inv.Host.Text(path, 4096)) {
			if IsDriverVersion(version.Version(word)) {
				return version.Version(word)
			}
		}
	}
	return ""
}

// IsDriverVersion tells "570.133.20" from a year, a SONAME's number, and the "1.1" of WSL and Jetson.
func IsDriverVersion(v version.Version) bool { return v.IsNumeric() && v.Len() > 1 && v.Major() >= 100 }

// windowsDriverVersion gives NVIDIA's number for a file version, which is its last five digits:
// 32.0.15.6094 is 560.94.
func windowsDriverVersion(numbers [4]int) version.Version {
	digits := numbers[2]%10*10000 + numbers[3]
	return version.Version(strconv.Itoa(digits/100) + "." + strconv.Itoa(100 + digits%100)[1:])
}

// Runs reports whether the driver can run a major. One whose version is unknown runs any.
func (d Driver) Runs(major int) bool {
	return d.Version == "" || d.Version.Major() >= catalog.OldestDriverFor(major)
}

// TooOldFor returns why the driver can't run a major, or nil if it can, or if the major is zero.
// The path, which may be empty, is that of a file that is built for the major.
func (d Driver) TooOldFor(major int, path string) model.Reason {
	if major == 0 || d.Runs(major) {
		return nil
	}
	return model.DriverTooOld{Path: path, CUDA: major, Minimum: catalog.OldestDriverFor(major), Newest: d.NewestMajor(), Driver: d.Version}
}

// CUDA returns the newest release that the driver is known to reach, such as "12.4", or "".
func (d Driver) CUDA() version.Version {
	release, _ := catalog.ReleaseOfDriver(d.Version)
	return cmp.Or(d.reportedCUDA, release.CUDA)
}

// NewestPTX returns the newest PTX ISA that the driver compiles, or "" if that isn't known.
func (d Driver) NewestPTX() version.Version {
	if d.reportedCUDA != "" {
		return catalog.PTXOfRelease(d.reportedCUDA)
	}
	return catalog.NewestPTX(d.Version)
}

// NewestMajor returns the newest known major that the driver runs, or zero if its version is unknown.
func (d Driver) NewestMajor() (newest int) {
	for _, major := range catalog.Majors() {
		if d.Version != "" && d.Runs(major) {
			newest = major
		}
	}
	return newest
}
