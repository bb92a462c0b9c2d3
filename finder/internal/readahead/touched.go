package readahead

import (
	"slices"

	"cudapathfinder/finder/internal/binfile"
)

// touched is the parts of a file that its load touches.
type touched struct {
	likely, possible []binfile.Range
}

const (
	codeEnd       = 8 << 20
	dataEnd       = 2 << 20
	mostConstants = 48 << 20
)

// touchedIn goes by sections, since GPU code shares a segment with the CPU's.
func touchedIn(sections []binfile.MappedSection) touched {
	var tables, relocated, code, constants, middles []binfile.Range
	for _, s := range sections {
		switch {
		case s.IsTable:
			tables = append(tables, s.Range)
		case s.IsCode:
			ends, middle := split(s.Range, codeEnd)
			code, middles = append(code, ends...), append(middles, middle...)
		case s.Name == ".data.rel.ro" || s.Name == ".got" || s.Name == ".got.plt":
			relocated = append(relocated, s.Range)
		case s.Name == ".data":
			ends, _ := split(s.Range, dataEnd)
			relocated = append(relocated, ends...)
		case s.Name == ".rodata":
			ends, _ := split(s.Range, mostConstants/2)
			constants = append(constants, ends...)
		}
	}
	return touched{slices.Concat(tables, relocated, code, constants), middles}
}

// split cuts some bytes off each end of a range. A short range is all ends.
func split(whole binfile.Range, end int64) (ends, middle []binfile.Range) {
	if whole.Size <= 2*end {
		return []binfile.Range{whole}, nil
	}
	ends = []binfile.Range{{Offset: whole.Offset, Size: end}, {Offset: whole.Offset + whole.Size - end, Size: end}}
	return ends, []binfile.Range{{Offset: whole.Offset + end, Size: whole.Size - 2*end}}
}
