package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/model"
)

// Needs renders what a package wants, and would get: the verdict, the libraries, and one fix for all that is unmet.
func (s Style) Needs(needs *model.Needs) string {
	if s.JSON {
		return needsJSON(needs)
	}
	s = s.forPeople(needs.Sites)
	if len(needs.Libraries) == 0 && len(needs.GPUCode.Code) == 0 && needs.Verdict() == model.Sound {
		return printable(needs.Package) + " shows no sign of wanting CUDA.\n"
	}
	var b strings.Builder
	b.WriteString(s.needsVerdict(needs) + "\n")
	if len(needs.Libraries) > 0 {
		b.WriteString("\n" + s.needsTable(needs.Libraries))
	}
	if problems := needs.Problems(); len(problems) > 0 {
		s.writeFinding(&b, model.Finding{Reason: model.UnmetNeeds{Problems: problems}, Cure: needs.Cure})
	}
	if needs.Verdict() == model.Unverified {
		b.WriteString("\n" + s.wrap(s.short("Not verified: "+strings.Join(doubtTexts(needs.Doubts), "; ")+"."), "  "))
	}
	for _, need := range needs.Libraries {
		if need.Driver && need.AtLoad() && need.Found == nil && need.Problem.Absent() {
			b.WriteString("\n" + s.wrap(s.short(need.By)+" can't be loaded until the NVIDIA driver is installed.", "  "))
			break
		}
	}
	return b.String() + s.gpuCodeText(needs.GPUCode)
}

func (s Style) needsVerdict(needs *model.Needs) string {
	under := ""
	if needs.CUDA != 0 {
		under = fmt.Sprintf(", under CUDA %d", needs.CUDA)
	}
	name := s.short(printable(needs.Package))
	switch {
	case len(needs.Problems()) > 0:
		return s.paint(red, name+" doesn't get all that it needs"+under+".")
	case !needs.OK():
		return s.paint(red, name+" gets its libraries"+under+", but can't run on every GPU.")
	case needs.Verdict() == model.Unverified:
		return s.paint(yellow, name+" is unverified"+under+": its files show no problem, but can't prove that it works.")
	}
	return s.paint(green, name+" gets all that it needs"+under+".")
}

func (s Style) needsTable(needs []model.Need) string {
	rows := []row{{bold, []string{"NAME", "EVIDENCE", "VERSION", "PATH"}}}
	for _, need := range needs {
		r := row{plain, []string{need.Name, string(need.Evidence[0])}}
		switch {
		case need.Found != nil:
			r.cells = append(r.cells, cmp.Or(string(need.Found.Version), "-"), need.Found.Path)
		case need.IsUnmet():
			r.colour, r.cells = red, append(r.cells, "-", lackText(need))
		case need.Optional:
			r.colour, r.cells = dim, append(r.cells, "-", lackText(need)+", and seems optional")
		default:
			r.colour, r.cells = yellow, append(r.cells, "-", lackText(need))
		}
		rows = append(rows, r)
	}
	return s.fittedTable(rows)
}

func lackText(need model.Need) string {
	name := cmp.Or(need.File, "it")
	switch r := need.Problem.Reason.(type) {
	case model.Unreached:
		return name + " is out of reach"
	case model.Missing:
		if r.Target.Component == need.Name && r.Target.Minimum != "" {
			return name + " is too old"
		} else if r.Target.Component == need.Name {
			return name + " was not found"
		}
	}
	return name + " is unusable"
}

func needsJSON(needs *model.Needs) string {
	libraries := array(needs.Libraries, func(need model.Need) any { return append(needMembers(need), "fixes", fixesOf(need.Problem)) })
	problems := array(needs.Problems(), causeOf)
	return document(slices.Concat(
		object{"package", needs.Package, "cuda", orNull(needs.CUDA), "ok", needs.OK(), "loading", orNull(string(needs.Loading))},
		object{"verdict", string(needs.Verdict()), "doubts", texts(doubtTexts(needs.Doubts))},
		object{"libraries", libraries, "problems", problems},
		object{"fix", orNull(cmp.Or(needs.Cure.Commands...)), "advice", orNull(CureAdvice(needs.Cure))},
		gpuCodeMembers(needs.GPUCode),
	)...)
}

func needMembers(need model.Need) object {
	return slices.Concat(
		object{"name", need.Name, "file", orNull(need.File), "evidence", texts(need.Evidence), "by", need.By, "optional", need.Optional},
		foundMembers(need.Found),
		object{"problem", causeOf(need.Problem)},
	)
}
