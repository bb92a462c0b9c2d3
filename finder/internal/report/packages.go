package report

import (
	"fmt"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/model"
)

// packageTable has a row for each package, the worst first. Several of which the same is to be said share a line.
func (s Style) packageTable(d *model.Diagnosis) string {
	if len(d.Packages) == 0 && d.OnlyCUDA != 0 {
		return fmt.Sprintf("No installed package uses CUDA %d.\n", d.OnlyCUDA)
	}
	if len(d.Packages) == 0 {
		return "No installed package uses CUDA.\n"
	}
	const mostRows, mostNamed = 2, 8
	var rows []row
	var lines string
	for _, group := range groupsOf(d) {
		if len(group.packages) > mostRows && !s.All {
			lines += s.wrap(fmt.Sprintf("%d packages %s: %s.", len(group.names), group.heading, s.short(firstOf(group.names, mostNamed))), "  ")
			continue
		}
		for _, p := range group.packages {
			rows = append(rows, s.packageRow(d, p))
		}
	}
	return s.table(rows) + lines
}

// group is the packages that have one verdict.
type group struct {
	heading  string
	packages []model.Examined
	names    []string
}

// groupsOf parts the unverified packages by their reasons, unless there is a problem to attend to first.
func groupsOf(d *model.Diagnosis) (groups []*group) {
	hasProblem := d.Problems() > 0
	for _, verdict := range []model.Verdict{model.HasProblem, model.Unverified, model.Sound} {
		for _, p := range d.Packages {
			if d.VerdictOf(p) != verdict {
				continue
			}
			heading := "are " + string(verdict)
			if verdict == model.HasProblem {
				heading = "have a problem"
			} else if verdict == model.Unverified && !hasProblem {
				heading += " (" + whyUnverified(d, p) + ")"
			}
			at := slices.IndexFunc(groups, func(g *group) bool { return g.heading == heading })
			if at < 0 {
				at, groups = len(groups), append(groups, &group{heading: heading})
			}
			groups[at].packages, groups[at].names = append(groups[at].packages, p), append(groups[at].names, p.Package)
		}
	}
	return groups
}

func (s Style) packageRow(d *model.Diagnosis, p model.Examined) row {
	r := row{plain, []string{strings.TrimSpace(s.short(p.Package) + " " + string(p.Version)), "", "ok" + supplyText(p.Libraries)}}
	if p.CUDA != 0 {
		r.cells[1] = fmt.Sprintf("CUDA %d", p.CUDA)
	}
	switch d.VerdictOf(p) {
	case model.HasProblem:
		r.colour, r.cells[2] = red, counted(d.ProblemsOf(p.Package), "problem")
	case model.Unverified:
		r.colour, r.cells[2] = yellow, "unverified: "+whyUnverified(d, p)
	}
	return r
}

// whyUnverified leaves the reason to a remark that tells it.
func whyUnverified(d *model.Diagnosis, p model.Examined) string {
	isTold := func(f model.Finding) bool { return f.Check == "unverified" && slices.Contains(f.Packages, p.Package) }
	if slices.ContainsFunc(d.Findings, isTold) {
		return "see below"
	}
	return doubtTexts(p.Doubts)[0]
}

// supplyText says where a package's libraries come from, as in ", with 14 libraries from wheels".
func supplyText(needs []model.Need) string {
	names := map[model.Source]string{
		model.Override: "an override", model.Wheel: "wheels", model.Conda: "conda", model.Environment: "a toolkit", model.System: "the system",
	}
	count, sources := 0, []string{}
	for _, need := range needs {
		if need.Found != nil && !need.Driver {
			count++
			if name := names[need.Found.Source]; name != "" && !slices.Contains(sources, name) {
				sources = append(sources, name)
			}
		}
	}
	text := fmt.Sprintf(", with %d libraries", count)
	switch count {
	case 0:
		return ""
	case 1:
		text = ", with 1 library"
	}
	if len(sources) > 0 {
		text += " from " + listText(sources)
	}
	return text
}
