package view

import (
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
)

// variables builds up the settings.
type variables struct {
	inv      *inventory.Inventory
	settings []model.Setting
	problem  *model.Problem
}

// addBuild sets what setup.py, CMake's FindCUDAToolkit and its enable_language each go by.
func (v *variables) addBuild(home string, nvcc *member) {
	for _, name := range []string{"CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT"} {
		v.assign(name, home)
	}
	bin := v.inv.Host.Join(home, "bin")
	// Debian's toolkit is /usr, whose bin must not get ahead of the environment's Python for nothing.
	if onPath := v.inv.Order.ProgramOnPath(catalog.FileNamed(catalog.Tools, "nvcc")); onPath == "" || !v.inv.Host.Same(v.inv.Host.Dir(onPath), bin) {
		v.prepend("PATH", bin)
	}
	if nvcc != nil {
		v.assign("CUDACXX", v.inv.Host.Join(bin, v.inv.Host.Base(nvcc.Path)))
	}
}

// addStub lets gcc's -lcuda find the driver's stub. nvcc and CMake find the home's.
func (v *variables) addStub(set *set) {
	if dir, problem := keepStub(v.inv, set); problem != nil {
		v.problem = problem
	} else if dir != "" {
		v.append("LIBRARY_PATH", dir)
	}
}

func (v *variables) assign(name, value string) {
	for i, setting := range v.settings {
		if setting.Name == name {
			v.settings[i].Value = value
			return
		}
	}
	v.settings = append(v.settings, model.Setting{Name: name, Value: value})
}

// prepend puts a folder first on a search path. It adds no empty entry, which would stand for the
// working directory.
func (v *variables) prepend(name, dir string) {
	separator := v.inv.Host.ListSeparator()
	if strings.ContainsAny(dir, separator+";") { // glibc splits its path at ";" too.
		v.problem = model.Fail(model.Unwritable, model.Say("%s can't be put on %s, because its name has a separator in it", dir, name).
			Then("Set XDG_CACHE_HOME to a folder with a plainer name."))
	}
	v.assign(name, strings.TrimSuffix(dir+separator+v.value(name), separator))
}

// append puts a folder last on a search path, likewise.
func (v *variables) append(name, dir string) {
	if old := v.value(name); old != "" {
		dir = old + v.inv.Host.ListSeparator() + dir
	}
	v.assign(name, dir)
}

func (v *variables) value(name string) string {
	for _, setting := range v.settings {
		if setting.Name == name {
			return setting.Value
		}
	}
	return v.inv.Process.Getenv(name)
}
