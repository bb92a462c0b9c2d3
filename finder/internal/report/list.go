package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"cudapathfinder/finder/internal/model"
)

// List renders the components.
func (s Style) List(components []model.Component) string {
	if s.JSON {
		return document("components", array(components, componentJSON))
	}
	var missing []string
	for _, c := range components {
		if c.Kind == model.Library && !isInstalled(c) {
			missing = append(missing, c.Name)
		}
	}
	var b strings.Builder
	b.WriteString(s.componentTable(components))
	if len(missing) > 0 && slices.ContainsFunc(components, isInstalled) {
		b.WriteString("\nLibraries that were not found:\n")
		writeWords(&b, missing)
	}
	return b.String()
}

func isInstalled(c model.Component) bool { return c.Found != nil || len(c.Others) > 0 }

func (s Style) componentTable(components []model.Component) string {
	rows := []row{{bold, []string{"NAME", "KIND", "VERSION", "CUDA", "SOURCE", "PATH"}}}
	for _, c := range components {
		label := "  hides"
		if c.Found != nil {
			rows = append(rows, row{plain, append([]string{c.Name, string(c.Kind)}, foundCells(*c.Found)...)})
		} else if c.Problem != nil {
			rows, label = append(rows, row{red, []string{c.Name, string(c.Kind), "unusable: " + c.Problem.Cause}}), "  copy"
		}
		for _, other := range c.Others {
			if other.Flaw != "" {
				other.Path += " (" + strings.TrimPrefix(other.Flaw, other.Path+" ") + ")"
			}
			rows = append(rows, row{dim, append([]string{label, ""}, foundCells(other.Found)...)})
		}
	}
	if len(rows) == 1 {
		return "No CUDA component was found. To see where the search goes, run: cudapathfinder explain cudart\n"
	}
	return s.table(rows)
}

func foundCells(found model.Found) []string {
	major := "-"
	if found.CUDA != 0 {
		major = strconv.Itoa(found.CUDA)
	}
	return []string{cmp.Or(found.Version, "-"), major, string(found.Source), found.Path}
}

func writeWords(b *strings.Builder, words []string) {
	const width = 100
	line := " "
	for _, word := range words {
		if len(line)+len(word) >= width {
			b.WriteString(line + "\n")
			line = " "
		}
		line += " " + word
	}
	b.WriteString(line + "\n")
}

func componentJSON(c model.Component) any {
	others := array(c.Others, func(other model.Other) any { return append(foundMembers(&other.Found), "problem", orNull(other.Flaw)) })
	return slices.Concat(object{"name", c.Name, "kind", string(c.Kind)}, foundMembers(c.Found), object{"problem", causeOf(c.Problem), "hides", others})
}

// Found renders the answer to find.
func (s Style) Found(kind model.Kind, found model.Found) string {
	if !s.JSON {
		return found.Path + "\n"
	}
	members := append(object{"name", found.Name, "kind", string(kind)}, foundMembers(&found)...)
	if kind == model.Headers {
		members = append(members, "include_dirs", texts(found.IncludeDirs))
	}
	return document(members...)
}

// Explanation renders a whole trace.
func (s Style) Explanation(plan *model.Plan, problem *model.Problem, trace *model.Trace, installer model.Installer) string {
	if !s.JSON {
		return Explanation(plan, problem, trace, installer) + "\n"
	}
	var fixes []model.Fix
	if problem != nil {
		plan, fixes = &model.Plan{}, problem.Fixes
	}
	return document(
		"ok", problem == nil, "problem", causeOf(problem), "fixes", texts(Commands(fixes, installer)),
		"found", array(plan.Found, func(found model.Found) any { return append(object{"name", found.Name}, foundMembers(&found)...) }),
		"load", array(plan.Steps, func(step model.Step) any { return cmp.Or(step.Path, step.Name) }),
		"warnings", texts(plan.Warnings), "notes", texts(trace.Notes), "searches", array(trace.Hunts, huntJSON),
	)
}

func huntJSON(hunt *model.Hunt) any {
	verdict := func(v *model.Verdict) any {
		return object{"path", v.Path, "cuda", orNull(v.CUDA), "chosen", v.Chosen, "reason", orNull(v.Reason)}
	}
	look := func(l *model.Look) any {
		return object{"via", l.Via, "where", orNull(l.Where), "skipped", orNull(l.Skipped), "candidates", array(l.Verdicts, verdict)}
	}
	return object{"want", hunt.Want, "needed_by", orNull(hunt.NeededBy), "places", array(hunt.Looks, look)}
}
