package view

import (
	"slices"
	"strconv"

	"cudapathfinder/finder/internal/envvar"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/session"
)

// Purpose says what an environment is for.
type Purpose struct {
	// Packages must get the libraries that they want. They may also be files, relative to Cwd.
	Packages []string
	// Program is the command that will be run, if that is known.
	Program, Cwd string
	// Build asks for headers and tools too.
	Build bool
}

// Environment returns the variables under which a program gets one consistent set of libraries, or one
// for each major that the packages call for. A build gets the first of them.
func Environment(s *session.Session, purpose Purpose) (*model.Variables, *model.Problem) {
	s = withoutViews(s, "")
	inv := s.Inventory
	p, problem := planEnvironment(s, purpose)
	if problem != nil {
		return nil, problem
	}
	first := p.demands[0].set
	// The install's own folders won't do: each may hold other majors, or other software.
	dir, problem := cache{inv}.keep(librariesPrefix, first.major, p.contents.records())
	if problem != nil {
		return nil, problem
	}
	v := &variables{inv: inv}
	if purpose.Build {
		home, problem := homeOf(inv, first, "")
		if problem != nil {
			return nil, problem
		}
		v.addBuild(home.Path, first.member(model.Tool, "nvcc"))
	}
	v.prepend(inv.Env.LibraryPath(), inv.Host.Join(dir, p.contents.libraryFolder()))
	if p.contents.hasFolder(linkerFolder) {
		v.append("LIBRARY_PATH", inv.Host.Join(dir, linkerFolder))
	} else if purpose.Build && !linkerFinds(inv, stubName) {
		v.addStub(first)
	}
	if p.major != 0 {
		v.assign(envvar.Major, strconv.Itoa(p.major))
	} else if inv.Env.IsSet(envvar.Major) {
		v.assign(envvar.Major, "")
	}
	return &model.Variables{Settings: v.settings, CUDA: first.major, Warnings: p.warnings}, v.problem
}

// environmentPlan is all that Environment decides before it writes anything.
type environmentPlan struct {
	demands  []*demand
	contents *contents
	// major is the value for CUDAPATHFINDER_CUDA, or zero for none.
	major    int
	warnings []model.Warning
}

func planEnvironment(s *session.Session, purpose Purpose) (*environmentPlan, *model.Problem) {
	inv := s.Inventory
	demands, warnings, problem := demandsOf(s, purpose)
	if problem != nil {
		return nil, problem
	}
	paths := readRunPaths(inv, purpose)
	l := &lineup{inv: inv, loader: programsLoader(inv), runPaths: paths, givenMajor: s.Resolver.Settings().Major}
	problem = l.fill(demands)
	if problem != nil {
		return nil, problem
	}
	if purpose.Build {
		warnings = append(warnings, compilerWarnings(s, demands[0].set)...)
	}
	if len(purpose.Packages) == 0 {
		warnings = append(warnings, l.keptOff...)
	}
	warnings = append(warnings, l.outranking...)
	return &environmentPlan{demands, runtimeContents(l, demands), majorToPassOn(s, demands, warnings), warnings}, nil
}

// majorToPassOn returns the major for programs that ask cudapathfinder themselves, or zero. The variable
// outranks what a calling package is built for, so it never carries a guess, and unless the user gave the
// major, never one that would mislead an installed package.
func majorToPassOn(s *session.Session, demands []*demand, warnings []model.Warning) int {
	isGuess := func(w model.Warning) bool {
		_, guessed := w.(model.GuessedMajor)
		return guessed
	}
	switch major := demands[0].set.major; {
	case len(demands) > 1:
		return 0
	case major == s.Resolver.Settings().GivenMajor():
		return major
	case slices.ContainsFunc(warnings, isGuess) || isAnyBuiltForOther(s.Inventory, major):
		return 0
	default:
		return major
	}
}
