package resolve

import (
	"iter"
	"slices"

	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
)

// ranker puts off the candidates that a request would rather not have. Unlike one that doesn't fit,
// such a candidate is still used if there is no better.
type ranker searches

// The penalties, which add up. A candidate with none is tried as soon as the search comes to it.
const (
	olderThanRequired = 1 << iota
	notPreferredMajor
	dropsGPU
	driverTooOld
	needsExecStack
)

// ranked yields the candidates in the search order, except that those with a penalty come last.
func (s *search) ranked(majorIsOpen bool) iter.Seq[option] {
	penalty := func(o option) int { return s.ranker.penalty(o.Candidate, majorIsOpen) }
	return func(yield func(option) bool) {
		var putOff []option
		for o := range s.all {
			if points := penalty(o); points != 0 && !o.Committed {
				putOff = append(putOff, o)
				if o.verdict.Reason == nil {
					o.verdict.Reason = model.Outranked{By: preferenceOf(points)}
				}
			} else if !yield(o) {
				return
			}
		}
		slices.SortStableFunc(putOff, func(a, b option) int { return penalty(a) - penalty(b) })
		slices.Values(putOff)(yield)
	}
}

func preferenceOf(penalty int) model.Preference {
	switch {
	case penalty >= needsExecStack:
		return model.ForNoExecStack
	case penalty >= notPreferredMajor:
		return model.ForMajor
	}
	return model.ForNewer
}

func (r *ranker) penalty(c *inventory.Candidate, majorIsOpen bool) (points int) {
	if c.Flaw != nil {
		return 0
	}
	if majorIsOpen {
		points += r.majorPenalty(c.CUDA)
	}
	if r.inv.Files.IsOlder(c, r.caller.Minimum(c)) {
		points += olderThanRequired
	}
	if c.File != nil && c.File.ExecStack && r.inv.Loader.RefusesExecStack() {
		points += needsExecStack
	}
	return points
}

func (r *ranker) majorPenalty(major int) int {
	if major == 0 {
		return 0
	}
	r.trace.Preferred = r.preferred
	if major == r.preferred.Number {
		return 0
	}
	if driver := r.inv.Driver(); !driver.Runs(major) {
		if !slices.Contains(r.trace.TooNew, major) {
			r.trace.TooNew, r.trace.Driver = append(r.trace.TooNew, major), driver.Version
		}
		return driverTooOld
	}
	if gpu := r.inv.GPUDroppedBy(major); gpu != nil {
		if dropped := (model.DroppedGPU{CUDA: major, GPU: *gpu}); !slices.Contains(r.trace.Dropped, dropped) {
			r.trace.Dropped = append(r.trace.Dropped, dropped)
		}
		return dropsGPU
	}
	if r.preferred.Number != 0 {
		return notPreferredMajor
	}
	return 0
}
