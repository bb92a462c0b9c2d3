package check

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/fatbin"
	"cudapathfinder/finder/internal/gpucode"
	"cudapathfinder/finder/internal/model"
)

// describeCode judges the wheel's GPU code, for the GPUs that the user named and never for this machine's.
func describeCode(c *contents) model.GPUCode {
	subject := gpucode.Subject{Name: c.distribution.Name()}
	for _, b := range slices.Concat(c.own, c.bundled) {
		// Package gpucode would take a copy of cuBLAS that a repair has renamed for the packager's own code.
		if b.ID.Library != nil || !c.isBundled(b.Path) {
			subject.Binaries = append(subject.Binaries, b.Path)
		}
	}
	code := gpucode.New(c.inv, c.inv.GivenGPUs()).Describe(subject)
	for i := range code.Code {
		code.Code[i].Path = c.name(code.Code[i].Path)
	}
	code.Findings = slices.DeleteFunc(code.Findings, func(f model.Finding) bool {
		_, isOfDriver := f.Reason.(model.DriverTooOld) // oldDriver covers wheels with no GPU code too.
		return isOfDriver
	})
	for i := range code.Findings {
		code.Findings[i].Reason = c.forPackager(code.Findings[i].Reason)
	}
	return code
}

// forPackager gives a reason the archive's names for its files, and the cure that is a packager's.
func (c *contents) forPackager(reason model.Reason) model.Reason {
	switch r := reason.(type) {
	case model.Damaged:
		r.Path = c.name(r.Path)
		return r
	case model.MissingSymbols:
		r.NeededBy, r.Library = model.File{Path: c.name(r.NeededBy.Path)}, model.File{Path: c.name(r.Library.Path)}
		return r
	case model.CodeInPart:
		for i, path := range r.Without {
			r.Without[i] = c.name(path)
		}
		return r
	case model.NoCodeForGPU:
		if r.Library == nil && r.TooNew.Driver != "" && r.TooNew.ISA == "" {
			return model.CompressedTooNew{NoCodeForGPU: r}
		}
		if r.Library == nil {
			return model.GPUNotServed{NoCodeForGPU: r}
		}
		r.Library.Path = c.name(r.Library.Path)
		return r
	}
	return reason
}

// codeFaults finds what is wrong with the packager's own GPU code, whatever the GPU.
func codeFaults(c *contents) (findings []model.Finding) {
	var withoutPTX []string
	for _, b := range c.own {
		code := c.code[b]
		if err := code.Err(); err != nil {
			findings = append(findings, remark("unknown-gpu-code", model.Say("The GPU code of %s was not checked: %v", c.name(b.Path), err)))
		}
		if code.Disjoint() {
			findings = append(findings, problem("no-common-gpu", model.NoCommonGPU{Code: model.Code{Path: c.name(b.Path), Targets: code.Targets()}}))
		}
		if lacksPTX(code) {
			withoutPTX = append(withoutPTX, c.name(b.Path))
		}
	}
	if withoutPTX != nil {
		findings = append(findings, remark("no-ptx", model.Say("GPUs of later generations will find no PTX in %s, and so no code", model.Some(withoutPTX)).
			Then("Add PTX for your newest architecture, with -gencode arch=compute_NN,code=compute_NN.")))
	}
	return findings
}

// lacksPTX asks about a GPU of the future, since PTX such as compute_90a's is of no use there.
// A binary that has only such targets was never meant for other GPUs.
func lacksPTX(code fatbin.Code) bool {
	future := fatbin.Capability{Major: catalog.GPUs[len(catalog.GPUs)-1].Major + 1}
	return code.On(fatbin.Device{GPU: future}).Runs() == model.RunsNo && !code.Specific()
}

// oldDriver tells of a driver that the user named, and that runs none of the wheel's majors.
func oldDriver(c *contents, majors []int) []model.Finding {
	driver := c.inv.Driver()
	if !driver.Given || len(majors) == 0 || driver.Runs(majors[0]) || gpucode.New(c.inv, c.inv.GivenGPUs()).AllDroppedBy(majors[0]) {
		return nil
	}
	return []model.Finding{problem("old-driver", driver.TooOldFor(majors[0], ""))}
}
