package fatbin

import (
	"fmt"
	"slices"

	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/version"
)

const (
	linkedSection = ".nv_fatbin"
	// relocatableSection holds what went into the device link of a build with -rdc.
	relocatableSection = "__nv_relfatbin"
)

// Code is the GPU code of one file, or of several. The zero Code has none.
type Code struct{ files []fileCode }

// fileCode has either modules or an error.
type fileCode struct {
	modules, relocatable []module
	err                  error
}

// module stands for all the modules of a file that hold the same targets. A module is the code of one source file.
type module struct {
	count   int
	targets []target
	// unfamiliar says that it also holds something other than machine code and PTX.
	unfamiliar bool
	// stub says that it is too small to hold a kernel.
	stub bool
}

// Read reads the headers of a file's GPU code. What can't be read makes the code unknown, and Err says why.
func Read(file *binfile.File) Code {
	var code fileCode
	code.modules, code.err = readSection(file, linkedSection)
	if code.err == nil {
		code.relocatable, code.err = readSection(file, relocatableSection)
	}
	switch {
	case code.err != nil:
		code = fileCode{err: code.err}
	case code.modules == nil: // No device link was done.
		code = fileCode{modules: code.relocatable}
	}
	return Code{[]fileCode{code}}
}

func readSection(file *binfile.File, name string) ([]module, error) {
	section, err := file.Section(name)
	if err != nil {
		return nil, err
	}
	modules, err := readModules(file.Open(section), section.Size, nil)
	if err != nil {
		return nil, fmt.Errorf("its section %s %w", name, err)
	}
	return modules, nil
}

// IsIn reports whether a file has linked GPU code, and reads none of it.
func IsIn(file *binfile.File) bool {
	section, _ := file.Section(linkedSection)
	return section.Size > 0
}

// HasMachineCode reports whether each of some devices has machine code in some module of a file. It stops
// reading as soon as they do, which spares most of the 6,000 scattered reads that cuBLASLt takes.
func HasMachineCode(file *binfile.File, devices []Device) bool {
	section, err := file.Section(linkedSection)
	if err != nil {
		return false
	}
	unserved := slices.Clone(devices)
	_, err = readModules(file.Open(section), section.Size, func(m module) bool {
		unserved = slices.DeleteFunc(unserved, func(d Device) bool { return m.hasKernels() && m.fit(d).Native > 0 })
		return len(unserved) == 0
	})
	return err == nil && len(unserved) == 0
}

// Combine returns the code of several files that are used together.
func Combine(codes ...Code) (all Code) {
	for _, code := range codes {
		all.files = append(all.files, code.files...)
	}
	return all
}

// Err returns why the code of some file is unknown.
func (c Code) Err() error {
	for _, file := range c.files {
		if file.err != nil {
			return file.err
		}
	}
	return nil
}

// Empty reports whether every file was read, and none has a module that could hold a kernel.
func (c Code) Empty() bool {
	return !slices.ContainsFunc(c.files, func(file fileCode) bool {
		return file.err != nil || anyKernels(file.modules) || anyKernels(file.relocatable)
	})
}

// Modules returns how many modules have an entry. Like Targets it includes stubs, as cuobjdump does.
func (c Code) Modules() (count int) {
	for _, file := range c.files {
		for _, m := range file.modules {
			if len(m.targets) > 0 || m.unfamiliar {
				count += m.count
			}
		}
	}
	return count
}

// Targets returns how many entries there are for each target, by names such as "sm_80", "sm_90a" and "compute_90".
func (c Code) Targets() map[string]int {
	counts := map[string]int{}
	for _, file := range c.files {
		for _, m := range file.modules {
			for _, t := range m.targets {
				counts[t.String()] += m.count
			}
		}
	}
	return counts
}

// PTXVersions returns the ISA versions of all the PTX that a driver could compile, oldest first.
func (c Code) PTXVersions() (versions []version.Version) {
	seen := map[version.Version]bool{"": true}
	for _, file := range c.files {
		for _, m := range slices.Concat(file.modules, file.relocatable) {
			for _, t := range m.targets {
				if !seen[t.isa] {
					seen[t.isa] = true
					versions = append(versions, t.isa)
				}
			}
		}
	}
	slices.SortFunc(versions, version.Version.Compare)
	return versions
}

// CUDA returns the major of the newest compiler that wrote any of the PTX, or zero if there is none.
// A compiler writes its own ISA version, whatever the target.
func (c Code) CUDA() int {
	versions := c.PTXVersions()
	if len(versions) == 0 {
		return 0
	}
	release, known := catalog.ReleaseForPTX(versions[len(versions)-1])
	if !known {
		release = catalog.Releases[len(catalog.Releases)-1]
	}
	return release.CUDA.Major()
}

func (m module) hasKernels() bool { return !m.stub }

func anyKernels(modules []module) bool { return slices.ContainsFunc(modules, module.hasKernels) }
