package readahead

import (
	"iter"

	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/fatbin"
)

// A load touches the loader's tables, what the relocations write to, and whatever the constructors use. The
// first two are known. The last lies mostly at the ends of a section: linkers put start-up code first, and
// static runtimes last. How far in it reaches goes with the size of the relocations, which measures how much a
// library sets up: cuBLASLt has 10 MB of them and touches 70 MB, while cuRAND has 0.01 MB and touches 1 MB.
//
// These are how much of the start of a section is asked for, in sizes of the relocations.
const (
	// Beside GPU code, most of the CPU's code only launches kernels, which no constructor does.
	launchersReach = 1
	// Elsewhere, as in NVRTC, the constructors call all over the code.
	codeReach      = 20
	constantsReach = 5
	dataReach      = 1
)

const (
	shortestEnd = 1 << 20
	// relocatedBlock is about what a page fault brings in by itself.
	relocatedBlock = 64 << 10
)

// touched yields the parts of a file that its load is likely to touch, roughly in the order that it will. It goes by
// sections, since GPU code shares a segment with the CPU's, and leaves out any that it doesn't know.
func touched(file *binfile.File) iter.Seq[binfile.Range] {
	return func(yield func(binfile.Range) bool) {
		sections := file.MappedSections()
		for _, s := range sections {
			if s.IsTable && !yield(s.Range) {
				return
			}
		}
		for _, block := range file.RelocatedBlocks(relocatedBlock) {
			if !yield(block) {
				return
			}
		}
		hasGPUCode := fatbin.IsIn(file)
		for _, s := range sections {
			reach := reachIn(s, hasGPUCode)
			if reach == 0 {
				continue
			}
			for _, end := range endsOf(s.Range, reach*file.RelocationBytes()) {
				if !yield(end) {
					return
				}
			}
		}
	}
}

// reachIn returns zero for a section that constructors aren't known to use.
func reachIn(s binfile.MappedSection, hasGPUCode bool) int64 {
	switch {
	case s.IsCode && hasGPUCode:
		return launchersReach
	case s.IsCode:
		return codeReach
	case s.Name == ".rodata":
		return constantsReach
	case s.Name == ".data" || s.Name == ".data.rel.ro" || s.Name == ".lrodata":
		return dataReach
	}
	return 0
}

// endsOf returns the start of a range, which is some bytes long, and its end.
func endsOf(whole binfile.Range, start int64) []binfile.Range {
	if start = max(start, shortestEnd); whole.Size <= start+shortestEnd {
		return []binfile.Range{whole}
	}
	return []binfile.Range{{Offset: whole.Offset, Size: start}, {Offset: whole.Offset + whole.Size - shortestEnd, Size: shortestEnd}}
}
