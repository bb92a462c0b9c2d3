package resolve

import "cudapathfinder/finder/internal/model"

// nearerToWorking says which of two candidates' troubles to report: the first of those that came nearest.
func nearerToWorking(first, second *model.Problem) *model.Problem {
	if first == nil || nearness(second) > nearness(first) {
		return second
	}
	return first
}

func nearness(problem *model.Problem) int {
	_, isTooOld := problem.Reason.(model.TooOld)
	_, isOutOfRange := problem.Reason.(model.OutOfRange)
	switch {
	case problem.Failure == model.OtherMajor:
		return 2
	case problem.Failure == model.NotFound && problem.Search == nil && !isTooOld && !isOutOfRange: // A stub, or another CPU's file.
		return 1
	}
	return 3
}

// failure says why a goal can't be met, given the trouble with the candidate that came nearest to working.
func (sv *solver) failure(g *goal, s *search, nearest *model.Problem) *model.Problem {
	if nearest != nil && nearest.Search != nil { // It is a dependency's failure, and is complete.
		return nearest
	}
	var problem *model.Problem
	switch {
	case s.override != nil && nearest == nil:
		problem = model.Fail(model.NotFound, s.override.IfEmpty)
	case s.override == nil && (nearest == nil || nearest.Absent()):
		problem = sv.absence(g, nearest)
	default:
		problem = model.Fail(nearest.Failure, nearest.Reason)
	}
	if s.override != nil {
		problem.Variable, problem.NeverOptional = s.override.Variable, true
	}
	problem.Search, problem.Asked = s.record, g.root().Target.Target
	return problem
}

// absence describes a goal with no usable candidate.
func (sv *solver) absence(g *goal, nearest *model.Problem) *model.Problem {
	missing := model.Missing{
		Target: g.Target.Target, CUDA: sv.major().Number, Nearest: nearest, Shipped: g.IsShipped(), LibraryPath: sv.inv.Env.LibraryPath(),
	}
	if g.neededBy != nil {
		missing.NeededBy = g.neededBy.Path
	}
	if relative := sv.familyPick(g.Target); relative != nil {
		missing.Beside = sv.inv.Host.Base(relative.Path)
	}
	failure := model.NotFound
	if nearest != nil {
		failure = nearest.Failure
	}
	// Both are installed, and nobody asked for a major, so the fault is that they can't go together.
	if failure == model.OtherMajor && sv.majorPick != nil && sv.majorPick != g.neededBy {
		failure, missing.MajorFrom = model.Conflict, sv.majorPick.Path
	}
	return model.Fail(failure, missing)
}
