// Package gpucode judges whether a package runs on the GPUs here: its own code, and that of the CUDA
// libraries which it would get. Package fatbin judges single files. docs/gpu-code.md has the rules.
//
// Make one Judge for a whole command, and make it first, because Inventory.GPUs may start the request again:
//
//	judge := gpucode.New(inv, inv.GPUs())
//	...
//	subject := survey.GPUSubject()
//	findings := judge.Findings(subject) // For doctor. With no known GPU, it reads nothing.
//	code := judge.Describe(subject)     // For needs. It holds the findings too, and HasProblem sums them up.
//
// The findings have no cure, since no install command is known to give code for a GPU. Package report
// renders the rest: Style.gpuCodeText and gpuCodeMembers for needs, gpusText and gpusJSON for doctor's
// Judge.GPUs, and ServedGPUs for the result of Served.
package gpucode

import (
	"cudapathfinder/finder/internal/fatbin"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
)

// Subject is a package, or one build of an extension.
type Subject struct {
	// Name is what findings call it.
	Name string
	// Binaries are the paths of its own files. Those without GPU code are passed over.
	Binaries []string
	// Libraries are the CUDA libraries that it would get. Their parts are found from them.
	Libraries []Library
}

// Library is a CUDA library that a subject would get.
type Library struct {
	Path string
	// Optional says that the subject seems able to do without it, so that it can earn no more than a remark.
	Optional bool
}

// Judge judges subjects for some GPUs, and reads each file once.
type Judge struct {
	// GPUs are those that it judges for.
	GPUs []model.GPU

	inv    *inventory.Inventory
	reader *reader
}

// New returns a judge for some GPUs, and for the inventory's driver.
func New(inv *inventory.Inventory, gpus []model.GPU) *Judge {
	return &Judge{GPUs: gpus, inv: inv, reader: newReader(inv, gpus)}
}

// Findings returns what is wrong with a subject's GPU code here, or worth knowing.
func (j *Judge) Findings(subject Subject) []model.Finding {
	if len(j.GPUs) == 0 {
		return nil
	}
	_, findings := j.assess(subject.Name, j.reader.contentsOf(subject))
	return findings
}

// Describe returns a subject's own code, and the verdict for each GPU. With no known GPU, no library is read.
func (j *Judge) Describe(subject Subject) (described model.GPUCode) {
	held := j.reader.contentsOf(subject)
	for _, f := range held.shipped {
		if f.code.Err() == nil {
			described.Code = append(described.Code, model.Code{Path: f.Path, Modules: f.code.Modules(), Targets: f.code.Targets()})
		}
	}
	described.Served = held.own.served()
	if len(j.GPUs) > 0 {
		described.Verdicts, described.Findings = j.assess(subject.Name, held)
	}
	return described
}

// WhyNot returns the reason for the first GPU that a subject can't run on, or nil. With no known GPU, it reads nothing.
func (j *Judge) WhyNot(subject Subject) model.Reason {
	for _, finding := range j.Findings(subject) {
		switch reason := finding.Reason.(type) {
		case model.NoCodeForGPU:
			if !reason.Optional {
				return reason
			}
		case model.MajorDropsGPU:
			return reason
		}
	}
	return nil
}

// Served returns the real GPUs that some code serves, for report.ServedGPUs.
func Served(code fatbin.Code) (served []model.Served) {
	for _, fit := range code.Served() {
		served = append(served, model.Served{Capability: model.Capability(fit.GPU), Runs: fit.Runs()})
	}
	return served
}

// IsIn reports whether a file has GPU code, and reads none.
func IsIn(inv *inventory.Inventory, path string) bool {
	file := inv.ReadNative(path)
	return file != nil && fatbin.IsIn(file)
}
