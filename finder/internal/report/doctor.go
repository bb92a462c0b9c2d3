package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/model"
)

// Diagnosis renders the doctor's report: the verdict, a line for each package, each finding with its fix,
// and last what a bug report needs.
func (s Style) Diagnosis(d *model.Diagnosis, version, python string) string {
	if s.JSON {
		return diagnosisJSON(d, version, python)
	}
	s = s.forPeople(d.Sites)
	var b strings.Builder
	b.WriteString(s.problemsFound(d.Problems()) + "\n\n" + s.packageTable(d))
	for _, finding := range d.Findings {
		s.writeFinding(&b, finding)
	}
	b.WriteString("\n" + s.fittedTable(machineRows(d, version, python)))
	if s.All {
		b.WriteString("\n" + s.componentTable(d.Components, s.fittedTable))
	}
	return b.String()
}

func (s Style) problemsFound(count int) string {
	if count > 0 {
		return s.paint(red, counted(count, "problem")+" found.")
	}
	return s.paint(green, "No problems found.")
}

// counted gives "1 problem" or "2 problems".
func counted(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

func (s Style) packageTable(d *model.Diagnosis) string {
	if len(d.Packages) == 0 {
		return "No installed package uses CUDA.\n"
	}
	var rows []row
	for _, p := range d.Packages {
		r := row{plain, []string{strings.TrimSpace(s.short(p.Package) + " " + string(p.Version)), "", "ok" + supplyText(p.Libraries)}}
		if p.CUDA != 0 {
			r.cells[1] = fmt.Sprintf("CUDA %d", p.CUDA)
		}
		switch d.StandingOf(p) {
		case model.HasProblem:
			r.colour, r.cells[2] = red, counted(d.ProblemsOf(p.Package), "problem")
		case model.Unverified:
			r.colour, r.cells[2] = yellow, "unverified: "+doubtTexts(p.Doubts)[0]
		}
		rows = append(rows, r)
	}
	return s.table(rows)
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
	if len(finding.Packages) > 0 {
		heading += " for " + listText(finding.Packages)
	}
	text := s.wrap(s.short(heading+": "+cause+"."), "  ")
	b.WriteString("\n" + s.paint(tint, label) + strings.TrimPrefix(text, label))
	if command := cmp.Or(finding.Cure.Commands...); command != "" {
		fmt.Fprintf(b, "  To fix it, run:\n    %s\n", s.paint(bold, command))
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
			"verdict", string(d.StandingOf(p)), "doubts", texts(doubtTexts(p.Doubts)),
			"loading", string(p.Loading), "libraries", array(p.Libraries, func(need model.Need) any { return needMembers(need) }),
		}
	})
	return document(
		"ok", d.Problems() == 0, "version", version, "platform", d.OS+"/"+d.Arch, "python", python, "prefix", d.Prefix,
		"installer", string(d.Installer), "driver", driver, "gpus", gpusJSON(d.GPUs), "variables", variables,
		"packages", packages, "findings", findings, "components", array(d.Components, componentJSON),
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
		"message", cause, "fix", orNull(cmp.Or(f.Cure.Commands...)), "advice", orNull(advice),
	}
}
