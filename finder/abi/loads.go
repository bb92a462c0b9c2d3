package abi

import (
	"strconv"

	"cudapathfinder/finder/abi/wire"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/session"
)

// loadsOf reads who has the last word on a binary, and what the gate has added of the loader's refusals.
func loadsOf(request wire.Message) model.Loads {
	loads := model.Loads{LastWord: model.LastWord(request.Get("last-word"))}
	paths, said := request.All("refused"), request.All("loader-said")
	for i := range min(len(paths), len(said)) {
		loads.Refused = append(loads.Refused, model.LoaderRefused{Path: paths[i], Said: said[i], Kept: request.All("kept")})
	}
	return loads
}

// asFailedSearch lets a caller that can do without the search tell one that can't run, as with a mistyped
// variable, from a mistake of its own.
func (x *exchange) asFailedSearch(call session.Call, problem *model.Problem) *model.Problem {
	canDoWithout := call.Loads.LastWord != model.Reading || x.request.Flag("optional")
	if problem != nil && canDoWithout && problem.Failure == model.Invalid && !problem.IsMistake() {
		problem.Failure = model.Broken
	}
	return problem
}

func (x *exchange) choose(call session.Call) *model.Problem {
	return call.Run(func(s *session.Session) *model.Problem {
		binaries := x.request.All("binary")
		chosen, problem := s.Resolver.ChooseBuild(binaries, x.request.All("name"))
		if problem != nil {
			return problem
		}
		x.reply.Add("path", binaries[chosen.Index])
		x.reply.Add("index", strconv.Itoa(chosen.Index))
		if chosen.Doubt != nil {
			x.reply.Add("warning", doubtOf(s, chosen, binaries))
		}
		return nil
	})
}

// builds answers import_extension with the builds to try. Each "binary" has a "form".
func (x *exchange) builds(call session.Call) *model.Problem {
	paths, forms := x.request.All("binary"), x.request.All("form")
	var alternatives []model.Alternative
	for i := range min(len(paths), len(forms)) {
		alternatives = append(alternatives, model.Alternative{Path: paths[i], Form: model.Form(forms[i])})
	}
	return call.Run(func(s *session.Session) *model.Problem {
		order, problem := s.Resolver.OrderBuilds(alternatives, x.request.All("name"))
		if order.NoneRuns != nil {
			x.addPassedOver(s.Adviser.Advise(order.NoneRuns))
		}
		for _, attempt := range order.Attempts {
			x.reply.Add("index", strconv.Itoa(attempt.Index))
			x.reply.Add("preload", flag(attempt.Preload))
			x.reply.Add("late", flag(attempt.Late))
			x.reply.Add("doubt", doubtOf(s, attempt, paths))
		}
		return problem
	})
}

// doubtOf returns the warning, with its cure, that goes with taking a build, or "".
func doubtOf(s *session.Session, attempt model.Attempt, paths []string) string {
	if attempt.Doubt == nil {
		return ""
	}
	if attempt.StepsDown { // Any other doubt is BuildOrder.NoneRuns, which has its cure.
		s.Adviser.Advise(attempt.Doubt)
	}
	return report.Warning(model.DoubtfulBuild{Path: paths[attempt.Index], Problem: attempt.Doubt, StepsDown: attempt.StepsDown})
}
