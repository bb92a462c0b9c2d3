package check

import (
	"slices"

	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/ldso"
	"cudapathfinder/finder/internal/model"
)

// onEveryLinux are what the manylinux policies let a wheel link, besides the C and C++ runtimes.
var onEveryLinux = []string{
	"libGL.so.1", "libICE.so.6", "libSM.so.6", "libX11.so.6", "libXext.so.6", "libXrender.so.1", "libanl.so.1", "libatomic.so.1",
	"libexpat.so.1", "libglib-2.0.so.0", "libgobject-2.0.so.0", "libgthread-2.0.so.0", "libnsl.so.1", "libz.so.1",
}

// loadFaults asks whether each binary would load, as far as the wheel alone can tell: CUDA's libraries, and the
// system's, are not on the pretend machine.
func loadFaults(c *contents, declared *declarations) (findings []model.Finding) {
	var outside model.LinksOutside
	var execStack model.AsksExecStack
	told := map[string]bool{}
	for _, b := range c.outermost() {
		asRead := func(link ldso.Link) string { return b.Expects(link.Name) }
		for _, fault := range c.inv.WouldLoad(b.Path, inventory.Before{Aid: asRead}).Faults {
			switch reason := fault.Reason.(type) {
			case model.Missing:
				isCUDAs := reason.Target.Component != "" || reason.Target.Driver
				if !isCUDAs && !slices.Contains(onEveryLinux, fault.Library) && !c.holds(fault.Library) && declared.supplierOf(fault.Library) == "" {
					outside.Libraries, outside.By = append(outside.Libraries, fault.Library), append(outside.By, c.name(reason.NeededBy))
				}
			case model.MissingSymbols:
				if !told[fault.Library] {
					told[fault.Library], findings = true, append(findings, problem("mismatch", c.forPackager(reason)))
				}
			}
		}
	}
	for _, b := range c.own {
		if b.File.ExecStack && b.File.Shared {
			execStack.Binaries = append(execStack.Binaries, c.name(b.Path))
		}
	}
	if outside.Libraries != nil {
		findings = append(findings, remark("outside", model.LinksOutside{Libraries: sortedSet(outside.Libraries), By: sortedSet(outside.By)}))
	}
	if execStack.Binaries != nil {
		findings = append(findings, remark("executable-stack", execStack))
	}
	return findings
}

// holds reports whether the wheel has a library of some name, in any folder.
func (c *contents) holds(name string) bool {
	return slices.ContainsFunc(c.own, func(b *inventory.Binary) bool {
		return c.machine.Equal(b.Name, name) || c.machine.Equal(b.File.SOName, name)
	})
}
