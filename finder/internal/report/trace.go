package report

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/model"
)

// Explanation renders a whole trace, after its outcome: the plan, or else the problem.
func (s Style) Explanation(plan *model.Plan, problem *model.Problem, trace *model.Trace) string {
	if s.JSON {
		return explanationJSON(plan, problem, trace)
	}
	var b strings.Builder
	if problem != nil {
		writeCauseAndCure(&b, problem)
	} else {
		writePlan(&b, plan)
	}
	for _, note := range notes(trace) {
		b.WriteString(note + ".\n")
	}
	for _, search := range trace.Searches {
		b.WriteString("\n" + Target(search.Target))
		if search.NeededBy != "" {
			b.WriteString(", for " + search.NeededBy)
		}
		b.WriteString("\n")
		writePlaces(&b, search.Places, math.MaxInt, "")
	}
	return Safe(b.String())
}

// notes says who decided the major.
func notes(trace *model.Trace) (notes []string) {
	if major := trace.Major; major.Number != 0 {
		notes = append(notes, fmt.Sprintf("CUDA %d, set by %s", major.Number, decider(major, "")))
	}
	if major := trace.Preferred; major.Number != 0 {
		notes = append(notes, fmt.Sprintf("CUDA %d is preferred, because %s was loaded first", major.Number, major.Subject))
	}
	for _, major := range trace.TooNew {
		notes = append(notes, fmt.Sprintf("CUDA %d comes last: it needs driver %d, and this one is %s", major, catalog.OldestDriverFor(major), trace.Driver))
	}
	for _, dropped := range trace.Dropped {
		notes = append(notes, fmt.Sprintf("CUDA %d comes last: it has dropped the GPU %s", dropped.CUDA, dropped.GPU.Name))
	}
	return notes
}

func writePlan(b *strings.Builder, plan *model.Plan) {
	for _, found := range plan.Found {
		fmt.Fprintf(b, "%s: %s (%s)\n", found.Name, found.Path, details(found))
	}
	for _, problem := range plan.PassedOver {
		fmt.Fprintf(b, "Passed over: %s.\n", Cause(problem.Reason))
	}
	for _, warning := range plan.Warnings {
		fmt.Fprintf(b, "Warning: %s\n", Warning(warning))
	}
	if len(plan.Steps) > 1 {
		b.WriteString("Order of loading:\n")
		for _, step := range plan.Steps {
			fmt.Fprintf(b, "    %s\n", cmp.Or(step.Path, step.Name+" (the loader's own)"))
		}
	}
}

func details(found model.Found) string {
	words := []string{string(found.Source)}
	if found.Version != "" {
		words = append(words, "version "+string(found.Version))
	}
	if found.CUDA != 0 {
		words = append(words, fmt.Sprintf("CUDA %d", found.CUDA))
	}
	if found.Loaded {
		words = append(words, "already loaded")
	}
	return strings.Join(words, ", ")
}

// Via says what led to a place.
func Via(via model.Via) string {
	switch via.Relation {
	case model.BesideFile:
		return "beside " + via.Label
	case model.InstallOfFile:
		return "the install of " + via.Label
	case model.RunPathOfFile:
		return "the run path of " + via.Label
	case model.RequiredByFile:
		return "the wheels required for " + via.Label
	}
	return via.Label
}

// Skip says why a place wasn't searched, or is "" if it was.
func Skip(skip model.Skip) string {
	switch skip.Fault {
	case model.NotSet:
		return "not set"
	case model.NotAbsolute:
		return "not an absolute path"
	case model.NoSuchFolder:
		return "no such folder"
	case model.NotConda:
		return "not a conda environment"
	case model.CantBeRead:
		return host.Reason(skip.Err)
	}
	return ""
}

// writePlaces lists the places of a search in order. Those reached the same way that held nothing share
// a line, of at most limit places, and so do the variables that aren't set. A reason that the reader
// has already been given in said is not repeated.
func writePlaces(b *strings.Builder, places []*model.Place, limit int, said string) {
	var unset []string
	for len(places) > 0 {
		first, run := places[0], 1
		switch {
		case len(first.Verdicts) > 0:
			fmt.Fprintf(b, "  %s\n", strings.TrimSuffix(Via(first.Via)+": "+first.Where, ": "))
			for _, verdict := range first.Verdicts {
				fmt.Fprintf(b, "    %s\n", verdictText(verdict, said))
			}
		case first.Skipped.Fault == model.NotSet:
			unset = append(unset, Via(first.Via))
		default:
			for run < len(places) && places[run].Via == first.Via && len(places[run].Verdicts) == 0 {
				run++
			}
			writeList(b, Via(first.Via), emptyPlaces(places[:run], limit))
		}
		places = places[run:]
	}
	if len(unset) > 0 {
		writeList(b, "not set", unset)
	}
}

func emptyPlaces(places []*model.Place, limit int) (texts []string) {
	for _, place := range places[:min(len(places), limit)] {
		if why := Skip(place.Skipped); why != "" {
			texts = append(texts, cmp.Or(place.Where, `""`)+" ("+why+")")
		} else {
			texts = append(texts, cmp.Or(place.Where, "none"))
		}
	}
	if len(places) > limit {
		texts = append(texts, fmt.Sprintf("and %d more, which explain() lists", len(places)-limit))
	}
	return texts
}

func verdictText(verdict *model.Weighed, said string) string {
	switch reason := CauseOrNothing(verdict.Reason); {
	case verdict.Chosen:
		return "chosen: " + verdict.Path
	case reason == "":
		return "not used: " + verdict.Path
	case strings.Contains(said, reason):
		return "turned down: " + verdict.Path + ", as above"
	case strings.HasPrefix(reason, verdict.Path):
		return "turned down: " + reason
	default:
		return "turned down: " + verdict.Path + ": " + reason
	}
}

// CauseOrNothing is Cause, for a reason that may be nil.
func CauseOrNothing(reason model.Reason) string {
	if reason == nil {
		return ""
	}
	return Cause(reason)
}

func writeList(b *strings.Builder, heading string, items []string) {
	for i := range items[:len(items)-1] {
		items[i] += ","
	}
	b.WriteString(fill("  "+heading+": ", "      ", items, defaultWidth))
}

func explanationJSON(plan *model.Plan, problem *model.Problem, trace *model.Trace) string {
	if problem != nil {
		plan = &model.Plan{}
	}
	return document(
		"ok", problem == nil, "problem", causeOf(problem), "fixes", fixesOf(problem),
		"found", array(plan.Found, func(found model.Found) any { return append(object{"name", found.Name}, foundMembers(&found)...) }),
		"load", array(plan.Steps, func(step model.Step) any { return cmp.Or(step.Path, step.Name) }),
		"warnings", texts(Warnings(plan.Warnings)), "notes", texts(notes(trace)), "searches", array(trace.Searches, searchJSON),
	)
}

func searchJSON(search *model.Search) any {
	verdict := func(v *model.Weighed) any {
		return object{"path", v.Path, "cuda", orNull(v.CUDA), "chosen", v.Chosen, "reason", orNull(CauseOrNothing(v.Reason))}
	}
	place := func(p *model.Place) any {
		return object{"via", Via(p.Via), "where", orNull(p.Where), "skipped", orNull(Skip(p.Skipped)), "candidates", array(p.Verdicts, verdict)}
	}
	return object{"want", Target(search.Target), "needed_by", orNull(search.NeededBy), "places", array(search.Places, place)}
}
