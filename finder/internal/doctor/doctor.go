// Package doctor looks at a whole machine: what it has, and what is wrong with it.
//
// Each file holds the checks of one subject. A problem is something that makes a program fail, or
// use a copy that nobody chose. Whatever is only worth knowing is a remark.
package doctor

import (
	"cmp"
	"fmt"
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/resolve"
)

// exam is one examination, and its findings so far.
type exam struct {
	*resolve.Session
	// libraries has the first sound copy of each library for each major, the driver's aside.
	libraries []library
	// flawed has the copies that nothing can use.
	flawed   []library
	findings []model.Finding
	// blamed has the files whose trouble a finding about their wheel already covers.
	blamed map[string]bool
}

type library struct {
	*resolve.Copy
	entry *catalog.Library
}

// Examine runs every check.
func Examine(s *resolve.Session) *model.Diagnosis {
	e := &exam{Session: s, blamed: map[string]bool{}}
	e.gather()
	for _, check := range []func(){
		e.checkDriver, e.checkStubs, e.checkWheels, e.checkFlawed, e.checkDependencies,
		e.checkFamilies, e.checkShadows, e.checkToolchains, e.checkVariables,
	} {
		check()
	}
	problems := slices.DeleteFunc(slices.Clone(e.findings), func(f model.Finding) bool { return f.Remark })
	remarks := slices.DeleteFunc(e.findings, func(f model.Finding) bool { return !f.Remark })
	d := &model.Diagnosis{
		OS: s.Process.OS, Arch: s.Process.Arch, Installer: s.Layout.Installer(),
		DriverPath: s.Driver().Path, DriverVersion: s.Driver().Version, NewestCUDA: newestMajor(s.Driver()),
		Variables: e.relatedVariables(), Components: List(s), Findings: append(problems, remarks...),
	}
	if s.Process.Python != nil {
		d.Prefix = s.Process.Python.Prefix
	}
	return d
}

func (e *exam) gather() {
	for i := range catalog.Libraries {
		entry, seen := &catalog.Libraries[i], map[int]bool{}
		for _, c := range e.Copies(model.Library, entry.Name) {
			switch {
			case entry.Driver || !e.concerns(c.CUDA):
			case c.Flaw != nil:
				e.flawed = append(e.flawed, library{c, entry})
			case !seen[c.CUDA] && c.File != nil:
				seen[c.CUDA] = true
				e.libraries = append(e.libraries, library{c, entry})
			}
		}
	}
}

// concerns reports whether a major is among those under examination. Only --cuda narrows them: the
// variable is itself something to examine.
func (e *exam) concerns(major int) bool {
	return e.AskedMajor() == 0 || major == 0 || major == e.AskedMajor()
}

// majors returns those of the libraries, oldest first.
func (e *exam) majors() (majors []int) {
	for _, l := range e.libraries {
		if l.CUDA != 0 {
			majors = append(majors, l.CUDA)
		}
	}
	slices.Sort(majors)
	return slices.Compact(majors)
}

// problem adds a finding, and returns it so that its cure can be filled in.
func (e *exam) problem(check, format string, args ...any) *model.Finding {
	cause := fmt.Sprintf(format, args...)
	if slices.ContainsFunc(e.findings, func(f model.Finding) bool { return f.Cause == cause }) {
		return &model.Finding{}
	}
	e.findings = append(e.findings, model.Finding{Check: check, Cause: cause})
	return &e.findings[len(e.findings)-1]
}

func (e *exam) remark(check, format string, args ...any) *model.Finding {
	finding := e.problem(check, format, args...)
	finding.Remark = true
	return finding
}

// managed reports whether a source is one that the environment's own installer fills.
func managed(source model.Source) bool { return source == model.Wheel || source == model.Conda }

// through keeps the half of each fix that can change a source's files: conda can't mend a wheel.
func through(source model.Source, fixes ...model.Fix) []model.Fix {
	fixes = slices.Clone(fixes)
	for i, fix := range fixes {
		switch {
		case source == model.Wheel && len(fix.Wheels) > 0:
			fixes[i].Conda = nil
		case source == model.Conda && len(fix.Conda) > 0:
			fixes[i].Wheels = nil
		}
	}
	return fixes
}

// reinstall gives a finding the cure for a copy that is not as its package had it.
func (e *exam) reinstall(finding *model.Finding, c *resolve.Copy) {
	if managed(c.Source) {
		finding.Fixes = through(c.Source, e.ReinstallFixes(c)...)
	} else {
		finding.Advice = cmp.Or(finding.Advice, "Remove the files in "+c.Folder+" that belong to it, and install one release of it again.")
	}
}
