// Package check says what is wrong with a built wheel, and what it should declare.
//
// It examines a pretend machine on which only that wheel is installed. So package inventory reads the
// wheel as it reads any installed package, and nothing of this machine's CUDA bears on the result.
package check

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/session"
)

// Examine checks one wheel. Whatever keeps it from being read is a finding too.
func Examine(s *session.Session, wheel Wheel) model.WheelCheck {
	result := model.WheelCheck{Path: wheel.Path}
	if refusal := examine(s, wheel, &result); refusal != nil {
		return model.WheelCheck{Path: wheel.Path, Findings: []model.Finding{problem("archive", refusal)}}
	}
	return result
}

func examine(s *session.Session, wheel Wheel, result *model.WheelCheck) (refusal model.Reason) {
	if wheel.Refused != nil {
		return wheel.Refused
	}
	if found := len(wheel.infoFiles("METADATA")); found != 1 {
		return model.NotAWheel{Found: found}
	}
	platform := platformOf(s.Inventory, wheel)
	if platform == (catalog.Platform{}) {
		return nil
	}
	m, failure := install(s.Inventory.Host, wheel, platform)
	if failure == nil {
		failure = session.Call{Disk: m, Process: m.process()}.Run(func(pretend *session.Session) *model.Problem {
			pretend.Inventory.Hardware.Given = s.Inventory.Hardware.Given
			c, failure := readContents(pretend.Inventory, m)
			if failure == nil {
				judge(s, c, result)
			}
			return failure
		})
	}
	if failure != nil {
		return failure.Reason
	}
	return nil
}

// judge fills in the result. The session is the real machine's, and gives only the user's options.
func judge(s *session.Session, c *contents, result *model.WheelCheck) {
	declared := readDeclarations(c)
	uses := usesOf(c, declared, s.Resolver.Settings().Major)
	result.OS, result.Arch = c.machine.platform.OS, c.machine.platform.Arch
	result.Majors = uses.majors
	result.Requires, result.Optional = uses.requirements()
	result.Exclude = c.linkedNames()
	code := describeCode(c)
	result.Code, result.Served, result.Verdicts = code.Code, code.Served, code.Verdicts
	result.Findings = slices.Concat(
		c.unread, declared.findings(uses), unrequired(c, declared), unreached(c, declared, uses), unloadedCalls(c, declared),
		loadFaults(c, declared), mixedMajors(c), runPaths(c), bundledLibraries(c), codeFaults(c), code.Findings, oldDriver(c, uses.majors),
	)
	slices.SortStableFunc(result.Findings, problemsLast)
}

// problemsLast orders findings so that a terminal, or the tail of a log, leaves the problems in view.
func problemsLast(a, b model.Finding) int {
	switch {
	case a.Remark == b.Remark:
		return 0
	case a.Remark:
		return -1
	}
	return 1
}

func problem(check string, reason model.Reason) model.Finding {
	return model.Finding{Check: check, Reason: reason}
}

func remark(check string, reason model.Reason) model.Finding {
	return model.Finding{Check: check, Remark: true, Reason: reason}
}

// sortedSet sorts some values, and drops the repeats.
func sortedSet[T int | string](values []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}
