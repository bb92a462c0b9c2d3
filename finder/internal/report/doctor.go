package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/model"
)

// Diagnosis renders the doctor's report: the verdict, the problems, the command that mends them, the packages,
// the remarks, and last what a bug report needs.
func (s Style) Diagnosis(d *model.Diagnosis, version, python string) string {
	if s.JSON {
		return diagnosisJSON(d, version, python)
	}
	s = s.forPeople(d.Sites)
	var b strings.Builder
	switch {
	case d.Command == nil:
		b.WriteString(s.headline(d.Problems(), d.Unverified()) + "\n")
	case d.Problems() > 0:
		b.WriteString("\n" + s.headline(d.Problems(), 0) + "\n")
	default:
		b.WriteString("\n" + s.wrap(commandVerdict(d.Command), ""))
	}
	s.writeProblems(&b, d)
	if d.Command == nil {
		b.WriteString("\n" + s.packageTable(d))
	}
	for _, remark := range d.Findings[d.Problems():] {
		s.writeFinding(&b, remark)
	}
	b.WriteString("\n" + s.fittedTable(machineRows(d, version, python)))
	if s.All {
		b.WriteString("\n" + s.componentTable(d.Components, s.fittedTable))
	}
	return b.String()
}

// writeProblems gives one command in place of the problems' own, if they have several.
func (s Style) writeProblems(b *strings.Builder, d *model.Diagnosis) {
	problems := d.Findings[:d.Problems()]
	curable := slices.DeleteFunc(slices.Clone(problems), func(f model.Finding) bool { return len(f.Cure.Commands) == 0 })
	s.omitsCommands = len(curable) > 1 && len(d.Cure.Commands) > 0
	for _, problem := range problems {
		s.writeFinding(b, problem)
	}
	if !s.omitsCommands {
		return
	}
	heading := "To fix them all, run:"
	if len(curable) < len(problems) || d.Cure.Obstacle != nil {
		heading = "To fix those that a command can, run:"
	}
	fmt.Fprintf(b, "\n%s\n    %s\n", heading, s.paint(bold, commandText(d.Cure, d.Cure.Commands[0])))
	if d.Cure.Obstacle != nil {
		b.WriteString(s.wrap(briefCureAdvice(d.Cure), "  "))
	}
}

func (s Style) headline(problems, unverified int) string {
	tint, text := green, "No problems found."
	if problems > 0 {
		tint, text = red, counted(problems, "problem")+" found."
	} else if unverified > 0 {
		tint = yellow
	}
	if unverified > 0 {
		text += " " + counted(unverified, "package") + " could not be verified."
	}
	return s.paint(tint, text)
}

// counted gives "1 problem" or "2 problems".
func counted(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

// listText joins names as in "a, b and c".
func listText(names []string) string {
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

func machineRows(d *model.Diagnosis, version, python string) []row {
	rows := []row{{dim, []string{"Driver", driverText(d)}}}
	if d.DriverPath != "" && !d.DriverGiven {
		rows = append(rows, row{dim, []string{"", d.DriverPath}})
	}
	if len(d.GPUs) > 0 {
		rows = append(rows, row{dim, []string{"GPUs", gpusText(d.GPUs)}})
	}
	rows = append(rows,
		row{dim, []string{"Python", fmt.Sprintf("%s, with %s", python, d.Installer)}},
		row{dim, []string{"Environment", d.Prefix}},
		row{dim, []string{"cudapathfinder", fmt.Sprintf("%s, on %s/%s", version, d.OS, d.Arch)}},
	)
	for _, setting := range d.Variables {
		// A search path gets a line for each entry, since it is often too long for one.
		separator, name := ":", setting.Name
		if d.OS == "windows" {
			separator = ";"
		}
		for entry := range strings.SplitSeq(setting.Value, separator) {
			rows, name = append(rows, row{dim, []string{name, entry}}), ""
		}
	}
	return rows
}

func driverText(d *model.Diagnosis) string {
	text := cmp.Or(string(d.DriverVersion), "of an unknown version")
	if d.NewestCUDA != 0 {
		text += fmt.Sprintf(", for up to CUDA %d", d.NewestCUDA)
	}
	switch {
	case d.DriverGiven:
		return text + ", as given"
	case d.DriverPath == "":
		return "none"
	}
	return text
}

func (s Style) writeFinding(b *strings.Builder, finding model.Finding) {
	cause, advice := FindingWords(finding)
	label, tint := "Problem", red
	if finding.Remark {
		label, tint = "Remark", yellow
	}
	heading := label
	if finding.Ignored {
		heading += " (an ignored problem)"
	}
	if len(finding.Packages) > 0 {
		heading += " for " + fewText(finding.Packages)
	}
	text := s.wrap(s.short(heading+": "+cause+"."), "  ")
	b.WriteString("\n" + s.paint(tint, label) + strings.TrimPrefix(text, label))
	if seen := seenBeside(finding); seen != "" {
		b.WriteString(s.wrap(s.short("  Seen: "+seen+"."), "    "))
	}
	if command := cmp.Or(finding.Cure.Commands...); command != "" && !s.omitsCommands {
		fmt.Fprintf(b, "  To fix it, run:\n    %s\n", s.paint(bold, commandText(finding.Cure, command)))
	}
	if advice != "" {
		b.WriteString(s.wrap("  "+advice, "  "))
	}
}

func diagnosisJSON(d *model.Diagnosis, version, python string) string {
	var driver any
	if d.DriverPath != "" || d.DriverGiven {
		driver = object{"path", orNull(d.DriverPath), "version", orNull(string(d.DriverVersion)), "newest_cuda", orNull(d.NewestCUDA)}
	}
	var variables object
	for _, setting := range d.Variables {
		variables = append(variables, setting.Name, setting.Value)
	}
	findings := array(d.Findings, findingJSON)
	packages := array(d.Packages, func(p model.Examined) any {
		return object{
			"name", p.Package, "version", orNull(string(p.Version)), "cuda", orNull(p.CUDA), "ok", d.ProblemsOf(p.Package) == 0,
			"tried", p.Tried, "verdict", string(d.VerdictOf(p)), "doubts", texts(doubtTexts(p.Doubts)),
			"loading", string(p.Loading), "libraries", array(p.Libraries, func(need model.Need) any { return needMembers(need) }),
		}
	})
	return document(
		"ok", d.OK(), "version", version, "platform", d.OS+"/"+d.Arch, "python", python, "prefix", d.Prefix,
		"installer", string(d.Installer), "driver", driver, "gpus", gpusJSON(d.GPUs), "variables", variables,
		"packages", packages, "findings", findings, "components", array(d.Components, componentJSON),
		"fix", orNull(cmp.Or(d.Cure.Commands...)), "command", commandJSON(d.Command),
	)
}

func findingJSON(f model.Finding) any {
	cause, advice := FindingWords(f)
	severity := "problem"
	if f.Remark {
		severity = "remark"
	}
	return object{
		"check", f.Check, "severity", severity, "packages", texts(f.Packages),
		"message", cause, "fix", orNull(cmp.Or(f.Cure.Commands...)), "advice", orNull(advice), "seen", orNull(seenText(f.Seen)),
	}
}
