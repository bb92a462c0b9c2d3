package view

import (
	"strconv"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/resolve"
)

// Environment returns the variables under which a program gets one set of libraries, and for a build
// finds their headers and tools too.
func Environment(s *resolve.Session, build bool) (*model.Variables, *model.Problem) {
	chosen, problem := choose(withoutViews(s, ""), build)
	if problem != nil {
		return nil, problem
	}
	// The install's own folders won't do: each may hold other majors, or other software.
	libraries, problem := chosen.cached("libraries", chosen.libraryContents())
	if problem != nil {
		return nil, problem
	}
	v := &variables{set: chosen, result: model.Variables{CUDA: chosen.major, Warnings: chosen.warnings}}
	if build {
		home, problem := chosen.home("")
		if problem != nil {
			return nil, problem
		}
		v.addBuild(home.Path)
	}
	v.prepend(s.Layout.LibraryPathVariable(), s.Host.Join(libraries, chosen.libraryFolder()))
	if chosen.major != 0 { // For programs that ask cudapathfinder themselves.
		v.assign(resolve.MajorVariable, strconv.Itoa(chosen.major))
	}
	return &v.result, v.problem
}

type variables struct {
	*set
	result  model.Variables
	problem *model.Problem
}

// addBuild sets what setup.py, CMake's FindCUDAToolkit and its enable_language each go by.
func (v *variables) addBuild(home string) {
	for _, name := range []string{"CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT"} {
		v.assign(name, home)
	}
	bin := v.Host.Join(home, "bin")
	// Debian's toolkit is /usr, whose bin must not get ahead of the environment's Python for nothing.
	if onPath := v.Layout.ProgramOnPath(catalog.FileNamed(catalog.Tools, "nvcc")); onPath == "" || !v.Host.Same(v.Host.Dir(onPath), bin) {
		v.prepend("PATH", bin)
	}
	if nvcc := v.member(model.Tool, "nvcc"); nvcc != nil {
		v.assign("CUDACXX", v.Host.Join(bin, v.Host.Base(nvcc.Path)))
	}
}

func (v *variables) assign(name, value string) {
	for i, setting := range v.result.Settings {
		if setting.Name == name {
			v.result.Settings[i].Value = value
			return
		}
	}
	v.result.Settings = append(v.result.Settings, model.Setting{Name: name, Value: value})
}

// prepend puts a folder first on a search path. It adds no empty entry, which would stand for the
// working directory.
func (v *variables) prepend(name, dir string) {
	separator := v.Host.ListSeparator()
	if strings.ContainsAny(dir, separator+";") { // glibc parts its path at ";" too.
		v.problem = model.Problemf(model.Unwritable, "%s can't be put on %s, because its name has a separator in it", dir, name)
		v.problem.Advice = "Set XDG_CACHE_HOME to a folder with a plainer name."
	}
	value := v.Process.Getenv(name)
	for _, setting := range v.result.Settings {
		if setting.Name == name {
			value = setting.Value
		}
	}
	v.assign(name, strings.TrimSuffix(dir+separator+value, separator))
}
