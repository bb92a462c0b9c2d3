package resolve

import (
	"cmp"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/envvar"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/version"
)

// Settings are a search's options, checked, and combined with the variables that stand for them.
type Settings struct {
	model.Options
	model.Loads
	// Major is that of cuda=, and DefaultMajor that of its variable. Either may be zero.
	Major, DefaultMajor int
	PreferSystem        bool
	// Machine is from --gpu and --driver, or their variables.
	Machine model.GivenMachine
}

// ReadSettings checks a search's options.
func ReadSettings(options model.Options, env envvar.Env) (Settings, *model.Problem) {
	s := Settings{Options: options}
	var badMajor, badDefault, badPrefer, badGPU, badDriver *model.Problem
	s.Major, badMajor = parseMajor("cuda", options.CUDA)
	if s.Major == 0 {
		s.DefaultMajor, badDefault = parseMajor(envvar.Major, env.Value(envvar.Major))
	}
	s.PreferSystem, badPrefer = parsePrefer("prefer", options.Prefer)
	// Which source wins is the operator's choice, so here the variable overrules the argument.
	if env.IsSet(envvar.Prefer) && badPrefer == nil {
		s.PreferSystem, badPrefer = parsePrefer(envvar.Prefer, env.Value(envvar.Prefer))
	}
	s.Machine.GPUs, badGPU = readGPUs(options.GPUs, env)
	s.Machine.Driver, badDriver = readDriver(options.Driver, env)
	return s, cmp.Or(badMajor, badDefault, badPrefer, badGPU, badDriver, checkLimits(options, env))
}

// GivenMajor returns the major that cuda= or its variable gives, or zero.
func (s Settings) GivenMajor() int { return cmp.Or(s.Major, s.DefaultMajor) }

func parseMajor(setting, value string) (int, *model.Problem) {
	if value == "" {
		return 0, nil
	}
	text := strings.ToLower(strings.TrimSpace(value))
	for _, prefix := range []string{"cuda-", "cuda ", "cuda", "cu"} {
		text = strings.TrimPrefix(text, prefix)
	}
	digits, minor, _ := strings.Cut(text, ".")
	major := catalog.MajorOf(version.Version(digits))
	if major == 0 || !version.Version(digits).IsNumeric() || strings.Trim(minor, "0123456789.x*") != "" {
		return 0, model.Fail(model.Invalid, model.BadMajor{Setting: setting, Value: value})
	}
	return major, nil
}

func parsePrefer(setting, value string) (system bool, _ *model.Problem) {
	switch strings.ToLower(value) {
	case "", "wheels":
		return false, nil
	case "system":
		return true, nil
	}
	return false, model.Fail(model.Invalid, model.BadPreference{Setting: setting, Value: value})
}

// checkLimits leaves sys.path alone. Any code may add to it, and Python itself imports past whatever it holds.
func checkLimits(options model.Options, env envvar.Env) *model.Problem {
	problem := cmp.Or(checkPaths("roots", options.Roots), checkPaths("beside", []string{options.Beside}), checkPaths("caller", []string{options.Caller}))
	for _, name := range []string{envvar.Roots, "LD_LIBRARY_PATH", "PATH", "PYTHONPATH"} {
		problem = cmp.Or(problem, checkPaths(name, env.Entries(name)))
	}
	return problem
}

func checkPaths(setting string, paths []string) *model.Problem {
	if len(paths) > model.MaxPathEntries {
		return model.PastLimit(model.OnPathEntries, setting, model.MaxPathEntries)
	}
	for _, path := range paths {
		if len(path) > model.MaxPathLength {
			return model.PastLimit(model.OnPathLength, setting, model.MaxPathLength)
		}
	}
	return nil
}
