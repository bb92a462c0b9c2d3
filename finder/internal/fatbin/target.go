package fatbin

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/version"
)

// Capability is a GPU's compute capability, such as 8.6.
type Capability struct{ Major, Minor int }

// ParseCapability reads a GPU's name: "sm_86", "8.6" or "86". The letter of "sm_90a" or "sm_120f"
// describes code, not a GPU, and is dropped.
func ParseCapability(name string) (Capability, error) {
	digits := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), "sm_")
	if strings.HasSuffix(digits, archSpecific) || strings.HasSuffix(digits, familySpecific) {
		digits = digits[:len(digits)-1]
	}
	major, minor, dotted := strings.Cut(digits, ".")
	if dotted && len(minor) == 1 {
		digits = major + minor
	}
	// Nothing older is supported, and "12" is far more likely to mean 12.0 than 1.2.
	const oldest = 30
	number, err := strconv.ParseUint(digits, 10, 16)
	if err != nil || number < oldest || number > maxArchitecture {
		return Capability{}, fmt.Errorf("%q is not a GPU's compute capability: write it as sm_86, 8.6 or 86", name)
	}
	return capabilityOf(int(number)), nil
}

func capabilityOf(architecture int) Capability {
	return Capability{architecture / 10, architecture % 10}
}

// String returns a name such as "sm_86".
func (c Capability) String() string { return "sm_" + c.digits() }

func (c Capability) digits() string { return strconv.Itoa(10*c.Major + c.Minor) }

// Compare orders capabilities, lowest first.
func (c Capability) Compare(other Capability) int {
	return cmp.Or(cmp.Compare(c.Major, other.Major), cmp.Compare(c.Minor, other.Minor))
}

// Examples names real GPUs of the capability, such as "H100, H200", or is empty.
func (c Capability) Examples() string { return c.known().Examples }

// FirstRelease returns the first release of CUDA that can compile for the capability, or "" if that isn't known.
func (c Capability) FirstRelease() version.Version { return c.known().Since }

// renamed gives Jetson Thor its name of today. Before CUDA 13 it was 10.1, though it is no relative of 10.0.
func (c Capability) renamed() Capability {
	if c == (Capability{10, 1}) {
		return Capability{11, 0}
	}
	return c
}

func (c Capability) known() catalog.GPU {
	at := slices.IndexFunc(catalog.GPUs, func(gpu catalog.GPU) bool { return c.renamed() == Capability{gpu.Major, gpu.Minor} })
	if at < 0 {
		return catalog.GPU{}
	}
	return catalog.GPUs[at]
}

// The letters that end the name of a target which uses the features of one GPU, or of one family.
const archSpecific, familySpecific = "a", "f"

// target is what one entry of a module was compiled for.
type target struct {
	capability Capability
	letter     string
	// isa is the version of PTX, and empty for machine code.
	isa version.Version
	// zstd says that the entry is compressed in a way that older drivers can't read.
	zstd bool
}

func (t target) isPTX() bool { return t.isa != "" }

// String returns the name that nvcc has for the target.
func (t target) String() string {
	if t.isPTX() {
		return "compute_" + t.capability.digits() + t.letter
	}
	return t.capability.String() + t.letter
}

// reaches reports whether code for the target suits a GPU, whatever the driver.
func (t target) reaches(gpu Capability) bool {
	own, gpu := t.capability.renamed(), gpu.renamed()
	switch {
	case t.letter == archSpecific:
		return gpu == own
	case t.letter == familySpecific || !t.isPTX():
		return gpu.Major == own.Major && gpu.Minor >= own.Minor
	}
	return gpu.Compare(own) >= 0
}

// crossesTegra reports whether machine code would be run by another GPU than its own, and one of them is a Jetson's.
func (t target) crossesTegra(gpu Capability) bool {
	return gpu.renamed() != t.capability.renamed() && (gpu.known().Tegra || t.capability.known().Tegra)
}
