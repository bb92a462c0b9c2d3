package resolve

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
)

// absence describes a goal with no usable candidate. nearest is the best of the unusable, or nil.
func (s *solver) absence(g *goal, nearest *model.Problem) *model.Problem {
	what := g.target.String()
	if major := s.major(); major != 0 && g.pkg() != nil && g.fileName == "" {
		what += fmt.Sprintf(" for CUDA %d", major)
	}
	problem := model.Problemf(model.NotFound, "%s was not found", what)
	if g.needer != nil {
		problem.Cause = fmt.Sprintf("%s needs %s, which was not found", g.needer.Path, what)
	}
	if anchor := s.familyPick(g.target); anchor != nil {
		problem.Cause += " beside " + s.Host.Base(anchor.Path)
	}
	if nearest != nil {
		problem.Failure, problem.Cause = nearest.Failure, problem.Cause+": "+nearest.Cause
	}
	if problem.Failure == model.OtherMajor && s.pin != nil && s.pin != g.needer {
		problem.Failure = model.Conflict
		problem.Cause += fmt.Sprintf(", and %s is for CUDA %d", s.pin.Path, s.pin.CUDA)
	}
	s.cureAbsence(problem, g, s.major())
	return problem
}

func (s *Session) cureAbsence(problem *model.Problem, g *goal, major int) {
	switch t := g.target; {
	case t.isDriver():
		problem.Advice = "Install the NVIDIA driver: no wheel or conda package has it. In a container, pass the GPU in (docker run --gpus all)."
	case t.entry != nil && t.entry.On(s.Host.Windows) == "" || t.id.Library != nil && t.id.Library.Stems.On(s.Host.Windows) == "":
		problem.Advice = "NVIDIA doesn't ship it for this operating system."
	case t.pkg() == nil && g.needer != nil:
		problem.Advice = "Install the package that has it, or put its folder on " + s.Layout.LibraryPathVariable() + " before the process starts."
	case t.pkg() == nil:
		problem.Advice = "Install the package that has it, or say where it is with roots= or " + layout.RootsVariable + "."
	default:
		for _, cuda := range s.likelyMajors(cmp.Or(major, t.id.CUDA())) {
			problem.Fixes = append(problem.Fixes, s.installFix(t, cuda))
		}
		if !slices.ContainsFunc(problem.Fixes, func(fix model.Fix) bool { return len(fix.Wheels) > 0 }) {
			problem.Advice = "No wheel has it. If you have a CUDA toolkit, point CUDA_HOME at it."
		}
	}
}

// likelyMajors returns the majors to give install commands for.
func (s *Session) likelyMajors(major int) []int {
	if major != 0 {
		return []int{major}
	}
	if first := s.FirstLoaded(); first != nil {
		return []int{first.CUDA}
	}
	if s.wheelMajors == nil {
		s.wheelMajors = s.installedMajors()
	}
	if len(s.wheelMajors) > 0 {
		return s.wheelMajors
	}
	var majors []int
	for _, known := range slices.Backward(catalog.MinimumDriver) {
		if s.Driver().Runs(known.CUDA) && len(majors) < 2 {
			majors = slices.Insert(majors, 0, known.CUDA)
		}
	}
	return majors
}

// installedMajors returns the majors of the toolkit's most common wheels, where they are installed.
func (s *Session) installedMajors() []int {
	majors := []int{}
	for _, name := range []string{"cudart", "cublas", "nvrtc"} {
		for _, d := range s.Layout.Distributions(catalog.LibraryNamed(name).Package) {
			if major := layout.LeadingNumber(d.Version); major > 0 && !slices.Contains(majors, major) {
				majors = append(majors, major)
			}
		}
	}
	slices.Sort(majors)
	return majors
}

// InstallFix returns the change that installs a component for a major.
func (s *Session) InstallFix(kind model.Kind, name string, cuda int) model.Fix {
	t, _ := s.lookUp(kind, name)
	return s.installFix(t, cuda)
}

func (s *Session) installFix(t target, cuda int) model.Fix {
	p, fix := t.pkg(), model.Fix{}
	conda := p.Conda
	if t.entry != nil {
		if t.kind == model.Headers {
			conda = cmp.Or(p.CondaDev, conda)
		}
		conda = cmp.Or(t.entry.Conda, conda)
	}
	fix.Conda = condaRequirements(conda, cuda)
	wheel := p.WheelFor(cuda)
	if wheel == "" {
		return fix
	}
	// An installer does nothing for a wheel that it believes is there, as after a collision.
	for _, d := range s.Layout.Distributions(p) {
		if d.Name() == wheel && s.hasLost(d, t) {
			return model.Fix{Action: model.Reinstall, Wheels: []string{d.Pin()}}
		}
	}
	if _, suffix := layout.SplitMajor(wheel); suffix == 0 && p.FollowsCUDA {
		wheel += fmt.Sprintf("==%d.*", cuda)
	}
	fix.Wheels = []string{wheel}
	return fix
}

// hasLost reports whether a wheel's RECORD lists the target, which has just been missed.
func (s *Session) hasLost(d *layout.Distribution, t target) bool {
	return slices.ContainsFunc(s.Layout.Record(d), func(entry layout.Recorded) bool {
		if t.entry != nil {
			return strings.HasSuffix(entry.Path, "/"+t.entry.On(s.Host.Windows))
		}
		return s.mayHold(t, entry.Path[strings.LastIndexByte(entry.Path, '/')+1:])
	})
}

func condaRequirements(requirement string, cuda int) []string {
	switch {
	case requirement == "":
		return nil
	case cuda == 0:
		return []string{requirement}
	case cuda < 12: // Before CUDA 12, conda-forge has the toolkit as one package.
		if strings.HasPrefix(requirement, "cuda-") || strings.HasPrefix(requirement, "lib") && !strings.HasPrefix(requirement, "libcudnn") {
			requirement = "cudatoolkit"
		}
	}
	return []string{requirement, "cuda-version=" + strconv.Itoa(cuda)}
}

// ReinstallFixes returns the change that puts a copy back as its package has it.
func (s *Session) ReinstallFixes(c *Copy) []model.Fix {
	if owner := s.Facts(c).Owner; owner != nil {
		return []model.Fix{{Action: model.Reinstall, Wheels: []string{owner.Pin()}}}
	}
	if c.pkg == nil {
		return nil
	}
	return []model.Fix{{Action: model.Reinstall, Wheels: nonEmpty(c.pkg.WheelFor(c.CUDA)), Conda: condaRequirements(c.pkg.Conda, c.CUDA)}}
}

// upgradeFixes returns the change that gives a needer the symbols that a copy lacks.
func (s *Session) upgradeFixes(needer, c *Copy, missing []string) []model.Fix {
	cuda := cmp.Or(c.CUDA, needer.CUDA)
	if c.pkg == nil || cuda == 0 {
		return nil
	}
	if related(needer.id, c.id) {
		if c.Loaded {
			return nil
		}
		return s.ReinstallFixes(needer)
	}
	fix, wheel, conda := model.Fix{Action: model.Upgrade}, c.pkg.WheelFor(cuda), c.pkg.Conda
	if minimum := releaseIn(missing); minimum != "" && c.pkg.FollowsCUDA {
		fix.Action, conda = model.Install, conda+">="+minimum
		if wheel != "" {
			wheel += ">=" + minimum
		}
	}
	fix.Wheels, fix.Conda = nonEmpty(wheel), condaRequirements(conda, cuda)
	return []model.Fix{fix}
}

// releaseIn reads the release from the name of a symbol such as __nvJitLinkCreate_12_9.
func releaseIn(symbols []string) string {
	for _, symbol := range symbols {
		if words := strings.Split(symbol, "_"); len(words) > 2 {
			major, minor := words[len(words)-2], words[len(words)-1]
			if major != "" && minor != "" && strings.Trim(major+minor, "0123456789") == "" {
				return major + "." + minor
			}
		}
	}
	return ""
}

func nonEmpty(text string) []string {
	if text == "" {
		return nil
	}
	return []string{text}
}
