package cli

import (
	"cmp"

	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/model"
)

// The commands that show the search.

func list(in invocation) (result, *model.Problem) {
	return result{text: in.style.List(facts.List(in.session))}, nil
}

func (in invocation) kind() model.Kind {
	return cmp.Or(model.Kind(in.arguments.Get("kind")), model.Library)
}

func find(in invocation) (result, *model.Problem) {
	// The path of a header set is of use even where its companions are missing.
	plan, problem := in.session.Plan(model.Request{Kind: in.kind(), Names: []string{in.arguments.Get("name")}, Partial: true})
	if problem != nil {
		return result{}, problem
	}
	return result{text: in.style.Found(in.kind(), plan.Found[0]), warnings: plan.Warnings}, nil
}

func explain(in invocation) (result, *model.Problem) {
	request := model.Request{Kind: in.kind(), Names: in.arguments.All("name"), Load: in.kind() == model.Library}
	text, ok, problem := in.session.Explanation(in.style, request)
	return result{text: text, failed: !ok}, problem
}
