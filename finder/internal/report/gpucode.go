package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/fatbin"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/version"
)

// ServedGPUs words the GPUs that some code serves, as in "sm_80, sm_86; through PTX, sm_90; in part, sm_75".
func ServedGPUs(served []model.Served) string {
	var clauses []string
	for _, kind := range []struct {
		runs  model.Runs
		label string
	}{{model.RunsYes, ""}, {model.RunsJIT, "through PTX, "}, {model.RunsPartly, "in part, "}, {model.RunsUnknown, "perhaps, "}} {
		var targets []string
		for _, each := range served {
			if each.Runs == kind.runs {
				targets = append(targets, each.Capability.Target())
			}
		}
		if len(targets) > 0 {
			clauses = append(clauses, kind.label+strings.Join(targets, ", "))
		}
	}
	return cmp.Or(strings.Join(clauses, "; "), "no GPU that cudapathfinder knows")
}

// gpuText names a GPU, as in "sm_90 (NVIDIA H100 PCIe)". A given one is named by examples, as in "sm_90 (H100, H200)".
func gpuText(gpu model.GPU) string {
	name := gpu.Name
	if gpu.Given {
		name = fatbin.Capability(gpu.Capability).Examples()
	}
	if name == "" {
		return gpu.Capability.Target()
	}
	return gpu.Capability.Target() + " (" + name + ")"
}

// gpusText names some GPUs in one line, and counts those that are alike.
func gpusText(gpus []model.GPU) string {
	var names []string
	counts := map[string]int{}
	for _, gpu := range gpus {
		name := gpuText(gpu)
		if counts[name] == 0 {
			names = append(names, name)
		}
		counts[name]++
	}
	for i, name := range names {
		if counts[name] > 1 {
			names[i] = fmt.Sprintf("%d of %s", counts[name], name)
		}
	}
	return cmp.Or(strings.Join(names, ", "), "none known")
}

func gpuJSON(gpu model.GPU) object {
	return object{"name", gpu.Name, "capability", gpu.Capability.String()}
}

// gpusJSON is the value of doctor's key "gpus".
func gpusJSON(gpus []model.GPU) []any {
	return array(gpus, func(gpu model.GPU) any { return gpuJSON(gpu) })
}

// gpuCodeMembers are the keys "code" and "gpus" of needs.
func gpuCodeMembers(code model.GPUCode) object {
	return object{"code", array(code.Code, codeJSON), "gpus", array(code.Verdicts, verdictJSON)}
}

func codeJSON(code model.Code) any {
	targets := object{}
	for _, name := range targetNames(code) {
		targets = append(targets, name, code.Targets[name])
	}
	return object{"path", code.Path, "modules", code.Modules, "targets", targets}
}

func verdictJSON(verdict model.GPUVerdict) any {
	if verdict.Runs == model.RunsUnknown {
		return append(gpuJSON(verdict.GPU), "runs", nil)
	}
	return append(gpuJSON(verdict.GPU), "runs", string(verdict.Runs))
}

// targetNames puts machine code before PTX, and sm_90 before sm_100.
func targetNames(code model.Code) []string {
	return slices.SortedFunc(maps.Keys(code.Targets), func(a, b string) int { return cmp.Or(cmp.Compare(b[0], a[0]), version.CompareNames(a, b)) })
}

// gpuCodeText is what needs prints after its libraries. It starts with an empty line, unless it is empty.
func (s Style) gpuCodeText(code model.GPUCode) string {
	var b strings.Builder
	if len(code.Code) > 0 {
		b.WriteString("\n" + s.codeByTargets(code.Code))
	}
	if len(code.Served) > 0 {
		b.WriteString("\n" + s.wrap("Its own GPU code serves: "+ServedGPUs(code.Served)+".", "  "))
	}
	isKnown := func(v model.GPUVerdict) bool { return v.Runs != model.RunsUnknown }
	if slices.ContainsFunc(code.Verdicts, isKnown) || len(code.Verdicts) > 0 && len(code.Code) > 0 {
		b.WriteString("\n" + s.verdictTable(code.Verdicts))
	}
	for _, finding := range code.Findings {
		s.writeFinding(&b, finding)
	}
	return b.String()
}

// codeByTargets lists files under their targets, since a dozen targets and a path don't fit on one line.
func (s Style) codeByTargets(codes []model.Code) string {
	var headings []string
	files := map[string][]row{}
	for _, code := range codes {
		heading := "GPU code for " + cmp.Or(strings.Join(targetNames(code), " "), "no known target") + ":"
		if files[heading] == nil {
			headings = append(headings, heading)
		}
		files[heading] = append(files[heading], row{plain, []string{"", counted(code.Modules, "module"), code.Path}})
	}
	var b strings.Builder
	for _, heading := range headings {
		b.WriteString(s.wrap(heading, "    ") + s.fittedTable(files[heading]))
	}
	return b.String()
}

func (s Style) verdictTable(verdicts []model.GPUVerdict) string {
	colours := map[model.Runs]colour{model.RunsNo: red, model.RunsPartly: yellow, model.RunsJIT: yellow, model.RunsUnknown: dim}
	rows := []row{{bold, []string{"GPU", "RUNS"}}}
	for _, verdict := range slices.Compact(slices.Clone(verdicts)) {
		rows = append(rows, row{colours[verdict.Runs], []string{gpuText(verdict.GPU), string(verdict.Runs)}})
	}
	return s.table(rows)
}
