package finder

import (
	"slices"

	"cudapathfinder/finder/internal/check"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/session"
)

// Check says what is wrong with a built wheel, and what it should declare. The wheel must have been
// unzipped into an absolute folder. What keeps it from being read is a finding, and not an error.
func (f Finder) Check(folder string) (*WheelCheck, error) {
	return ask(f, exportWheelCheck, func(s *session.Session) (model.WheelCheck, *model.Problem) {
		return check.Examine(s, check.InFolder(s.Inventory.Host, folder)), nil
	})
}

// WheelCheck is what Check has to say of a wheel. Paths inside it are as the archive has them.
type WheelCheck struct {
	Path string
	// OS and Arch are the wheel's own. They are empty if CUDA doesn't exist there, or the wheel wasn't read.
	OS, Arch string
	// Majors are those that its binaries were built for, oldest first.
	Majors []int
	// Requires are the Requires-Dist lines that it needs. Optional are those that only a part of it may use.
	Requires, Optional []string
	// Exclude are the file names for auditwheel's or delvewheel's --exclude.
	Exclude []string
	// Code has the files that hold GPU code, and Served how those run together on each kind of GPU that they serve.
	Code   []Code
	Served []GPUVerdict
	// Verdicts has one entry for each GPU that the search names. This machine's GPUs are never asked.
	Verdicts []GPUVerdict
	Findings []Finding
}

// OK reports whether all the findings are remarks.
func (w *WheelCheck) OK() bool {
	return !slices.ContainsFunc(w.Findings, func(f Finding) bool { return !f.Remark })
}

func exportWheelCheck(w model.WheelCheck) *WheelCheck {
	served := func(s model.Served) GPUVerdict {
		return GPUVerdict{GPU{s.Capability.Target(), s.Capability}, string(s.Runs)}
	}
	verdict := func(v model.GPUVerdict) GPUVerdict {
		return served(model.Served{Capability: v.GPU.Capability, Runs: v.Runs})
	}
	return &WheelCheck{
		Path: w.Path, OS: w.OS, Arch: w.Arch, Majors: w.Majors, Requires: w.Requires, Optional: w.Optional, Exclude: w.Exclude,
		Code: w.Code, Served: each(w.Served, served), Verdicts: each(w.Verdicts, verdict), Findings: each(w.Findings, exportFinding),
	}
}
