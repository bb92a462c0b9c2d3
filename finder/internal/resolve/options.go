package resolve

import (
	"cmp"
	"strconv"
	"strings"

	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
)

// The variables that stand for arguments.
const (
	MajorVariable  = "CUDAPATHFINDER_CUDA"
	PreferVariable = "CUDAPATHFINDER_PREFER"
)

func (s *Session) readOptions() (preferSystem bool, problem *model.Problem) {
	var badMajor, badDefault *model.Problem
	s.major, badMajor = parseMajor("cuda", s.search.CUDA)
	if s.major == 0 {
		s.defaultMajor, badDefault = parseMajor(MajorVariable, s.setting(MajorVariable))
	}
	preferSystem, badPrefer := parsePrefer("prefer", s.search.Prefer)
	// Which source wins is the operator's choice, so here the variable overrules the argument.
	if value := s.setting(PreferVariable); value != "" && badPrefer == nil {
		preferSystem, badPrefer = parsePrefer(PreferVariable, value)
	}
	return preferSystem, cmp.Or(badMajor, badDefault, badPrefer, s.checkLimits())
}

// setting returns a variable without the spaces and quotes that .env files and cmd.exe leave on it.
func (s *Session) setting(name string) string {
	return strings.Trim(s.Process.Getenv(name), " \t\r\n\"'")
}

func parseMajor(name, value string) (int, *model.Problem) {
	if value == "" {
		return 0, nil
	}
	text := strings.ToLower(strings.TrimSpace(value))
	for _, prefix := range []string{"cuda-", "cuda ", "cuda", "cu"} {
		text = strings.TrimPrefix(text, prefix)
	}
	digits, minor, _ := strings.Cut(text, ".")
	major, err := strconv.ParseUint(digits, 10, 8)
	if err != nil || major < 7 || major > 99 || strings.Trim(minor, "0123456789.x*") != "" {
		return 0, model.Problemf(model.Invalid, "%s=%.40q is not a CUDA major: use one such as 12, \"cu12\" or \"12.4\"", name, value)
	}
	return int(major), nil
}

func parsePrefer(name, value string) (system bool, _ *model.Problem) {
	switch strings.ToLower(value) {
	case "", "wheels":
		return false, nil
	case "system":
		return true, nil
	}
	return false, model.Problemf(model.Invalid, "%s=%.40q must be \"wheels\" or \"system\"", name, value)
}

func (s *Session) checkLimits() *model.Problem {
	split := func(name string) []string {
		return strings.SplitN(s.Process.Getenv(name), s.Host.ListSeparator(), model.MaxPathEntries+1)
	}
	problem := cmp.Or(checkPaths("roots", s.search.Roots), checkPaths("beside", []string{s.search.Beside}))
	if python := s.Process.Python; python != nil {
		problem = cmp.Or(problem, checkPaths("sys.path", python.Path))
	}
	for _, name := range []string{layout.RootsVariable, "LD_LIBRARY_PATH", "PATH", "PYTHONPATH"} {
		problem = cmp.Or(problem, checkPaths(name, split(name)))
	}
	return problem
}

func checkPaths(name string, paths []string) *model.Problem {
	if len(paths) > model.MaxPathEntries {
		return model.Problemf(model.Invalid, "%s has more entries than the limit of %d", name, model.MaxPathEntries)
	}
	for _, path := range paths {
		if len(path) > model.MaxPathLength {
			return model.Problemf(model.Invalid, "a path in %s is longer than the limit of %d bytes", name, model.MaxPathLength)
		}
	}
	return nil
}
