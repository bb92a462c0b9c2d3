package resolve

import (
	"cmp"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
)

// misfit returns why a copy can't answer a goal, and the earlier pick that is to blame, if one is.
func (s *solver) misfit(g *goal, c *Copy) (*model.Problem, *pick) {
	if c.Flaw != nil {
		return c.Flaw, nil
	}
	if major := s.major(); major != 0 && c.CUDA != 0 && c.CUDA != major && !(c.given && (s.lenient || c.id.Serves(major))) {
		return model.Problemf(model.OtherMajor, "%s is for CUDA %d, not %d", c.Path, c.CUDA, major), s.pin
	}
	if g.kind != model.Library {
		return nil, nil
	}
	if problem, culprit := s.strayFromFamily(c); problem != nil {
		return problem, culprit
	}
	return cmp.Or(s.unreachable(g, c), s.lacking(g, c), s.runtimeTooOld(c)), nil
}

// runtimeTooOld returns a problem if a copy was built against a newer C or C++ runtime than it would get.
func (s *Session) runtimeTooOld(c *Copy) *model.Problem {
	if c.Loaded || c.unaided || s.Host.Windows {
		return nil
	}
	for _, name := range c.File.Needed {
		if !catalog.IsRuntime(name, false) {
			continue
		}
		runtime := s.loadedNamed(name)
		if runtime == nil {
			runtime = s.LoaderCopy(name, s.Layout.RunPathOf(c.Path, c.File))
		}
		if runtime == nil || runtime.File == nil {
			continue
		}
		if lacking := c.File.VersionsLacking(name, runtime.File); len(lacking) > 0 && runtime.File.Err() == nil {
			problem := model.Problemf(model.Conflict, "%s needs %s, which %s lacks", c.Path, lacking[0], runtime.Path)
			problem.Advice = "It was built for a newer system. Install an older release of it, or use a newer " + name + "."
			return problem
		}
	}
	return nil
}
