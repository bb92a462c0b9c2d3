package report

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"cudapathfinder/finder/internal/model"
)

const lineWidth = 110

// Explanation renders a whole trace, after its outcome: the plan, or else the problem.
func Explanation(plan *model.Plan, problem *model.Problem, trace *model.Trace, installer model.Installer) string {
	var b strings.Builder
	if problem != nil {
		writeCauseAndCure(&b, problem, installer)
	} else {
		writePlan(&b, plan)
	}
	for _, note := range trace.Notes {
		b.WriteString(note + ".\n")
	}
	for _, hunt := range trace.Hunts {
		b.WriteString("\n" + hunt.Want)
		if hunt.NeededBy != "" {
			b.WriteString(", for " + hunt.NeededBy)
		}
		b.WriteString("\n")
		writeLooks(&b, hunt.Looks, math.MaxInt, "")
	}
	return strings.TrimSuffix(b.String(), "\n")
}

func writePlan(b *strings.Builder, plan *model.Plan) {
	for _, found := range plan.Found {
		fmt.Fprintf(b, "%s: %s (%s)\n", found.Name, found.Path, details(found))
	}
	for _, problem := range plan.PassedOver {
		fmt.Fprintf(b, "Passed over: %s.\n", problem.Cause)
	}
	for _, warning := range plan.Warnings {
		fmt.Fprintf(b, "Warning: %s\n", warning)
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
		words = append(words, "version "+found.Version)
	}
	if found.CUDA != 0 {
		words = append(words, fmt.Sprintf("CUDA %d", found.CUDA))
	}
	if found.Loaded {
		words = append(words, "already loaded")
	}
	return strings.Join(words, ", ")
}

// writeLooks lists the places of a hunt in order. Those reached the same way that held nothing share
// a line, of at most limit places, and so do the variables that aren't set. A reason that the reader
// has already been given in said is not repeated.
func writeLooks(b *strings.Builder, looks []*model.Look, limit int, said string) {
	var unset []string
	for len(looks) > 0 {
		first, run := looks[0], 1
		switch {
		case len(first.Verdicts) > 0:
			fmt.Fprintf(b, "  %s\n", strings.TrimSuffix(first.Via+": "+first.Where, ": "))
			for _, verdict := range first.Verdicts {
				fmt.Fprintf(b, "    %s\n", verdictText(verdict, said))
			}
		case first.Skipped == model.NotSet:
			unset = append(unset, first.Via)
		default:
			for run < len(looks) && looks[run].Via == first.Via && len(looks[run].Verdicts) == 0 {
				run++
			}
			writeWrapped(b, first.Via, places(looks[:run], limit))
		}
		looks = looks[run:]
	}
	if len(unset) > 0 {
		writeWrapped(b, model.NotSet, unset)
	}
}

func places(looks []*model.Look, limit int) (texts []string) {
	for _, look := range looks[:min(len(looks), limit)] {
		switch {
		case look.Skipped == "":
			texts = append(texts, cmp.Or(look.Where, "none"))
		default:
			texts = append(texts, cmp.Or(look.Where, `""`)+" ("+look.Skipped+")")
		}
	}
	if len(looks) > limit {
		texts = append(texts, fmt.Sprintf("and %d more, which explain() lists", len(looks)-limit))
	}
	return texts
}

func verdictText(verdict *model.Verdict, said string) string {
	switch {
	case verdict.Chosen:
		return "chosen: " + verdict.Path
	case verdict.Reason == "":
		return "not used: " + verdict.Path
	case strings.Contains(said, verdict.Reason):
		return "turned down: " + verdict.Path + ", as above"
	case strings.HasPrefix(verdict.Reason, verdict.Path):
		return "turned down: " + verdict.Reason
	}
	return "turned down: " + verdict.Path + ": " + verdict.Reason
}

func writeWrapped(b *strings.Builder, heading string, items []string) {
	line := "  " + heading + ":"
	for i, item := range items {
		if i < len(items)-1 {
			item += ","
		}
		if i > 0 && len(line)+len(item) >= lineWidth {
			b.WriteString(line + "\n")
			line = "     "
		}
		line += " " + item
	}
	b.WriteString(line + "\n")
}
