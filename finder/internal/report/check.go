package report

import (
	"fmt"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/model"
)

// Wheels renders what check found.
func (s Style) Wheels(wheels []model.WheelCheck) string {
	if s.JSON {
		return document("ok", model.AllPass(wheels), "wheels", array(wheels, wheelJSON))
	}
	var reports []string
	for i := range wheels {
		reports = append(reports, s.wheelText(&wheels[i]))
	}
	return strings.Join(reports, "\n")
}

func (s Style) wheelText(w *model.WheelCheck) string {
	var b strings.Builder
	b.WriteString(s.paint(bold, printable(w.Path)))
	switch {
	case len(w.Majors) > 0:
		fmt.Fprintf(&b, ", for %s/%s, with %s", w.OS, w.Arch, cudaText(w.Majors))
	case w.OS != "":
		fmt.Fprintf(&b, ", for %s/%s", w.OS, w.Arch)
	case len(w.Findings) == 0:
		b.WriteString(", with no binary for a platform that has CUDA")
	}
	b.WriteString("\n")
	isOfLibrary := func(f model.Finding) bool { return f.Check == "bundled" || f.Check == "undeclared" }
	if w.OS != "" && len(w.Requires)+len(w.Optional)+len(w.Exclude) == 0 && !slices.ContainsFunc(w.Findings, isOfLibrary) {
		b.WriteString("\nIts binaries link none of CUDA's libraries, and name none. They may still open some, by names\nthat they put together.\n")
	}
	writeBlock(&b, "Its binaries need:", prefixed("Requires-Dist: ", w.Requires))
	writeBlock(&b, "Parts of it can also use:", prefixed("Requires-Dist: ", w.Optional))
	writeBlock(&b, "Repair it with:", repairCommand(w))
	b.WriteString(s.gpuCodeText(wheelCode(*w)))
	for _, finding := range w.Findings {
		s.writeFinding(&b, finding)
	}
	b.WriteString("\n" + s.headline(w.Problems(), 0) + "\n")
	return b.String()
}

func writeBlock(b *strings.Builder, heading string, lines []string) {
	if len(lines) > 0 {
		b.WriteString("\n" + heading + "\n    " + strings.Join(lines, "\n    ") + "\n")
	}
}

func prefixed(prefix string, lines []string) (all []string) {
	for _, line := range lines {
		all = append(all, prefix+line)
	}
	return all
}

// repairCommand returns one line, or none if there is nothing to exclude.
func repairCommand(w *model.WheelCheck) []string {
	if len(w.Exclude) == 0 {
		return nil
	}
	command := "auditwheel repair"
	if w.OS == "windows" {
		command = "delvewheel repair"
	}
	for _, name := range w.Exclude {
		if strings.ContainsFunc(name, func(r rune) bool { return !isPlain(r) }) {
			name = quoteForSh(printable(name))
		}
		command += " --exclude " + name
	}
	return []string{command + " WHEEL"}
}

func wheelJSON(w model.WheelCheck) any {
	var major, platform any
	if len(w.Majors) == 1 {
		major = w.Majors[0]
	}
	if w.OS != "" {
		platform = w.OS + "/" + w.Arch
	}
	members := object{
		"path", w.Path, "ok", w.Problems() == 0, "platform", platform, "cuda", major,
		"requires", texts(w.Requires), "optional", texts(w.Optional), "exclude", texts(w.Exclude),
	}
	var served object
	for _, each := range w.Served {
		served = append(served, each.Capability.Target(), string(each.Runs))
	}
	return slices.Concat(members, gpuCodeMembers(wheelCode(w)), object{"serves", served, "findings", array(w.Findings, wheelFindingJSON)})
}

func wheelFindingJSON(f model.Finding) any {
	return append(findingJSON(f).(object), "ignored", f.Ignored)
}

func wheelCode(w model.WheelCheck) model.GPUCode {
	return model.GPUCode{Code: w.Code, Served: w.Served, Verdicts: w.Verdicts}
}
