package view

import (
	"cmp"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/session"
)

// compilerWarnings tell of a build that would get no nvcc, or one that doesn't match the rest of its set.
func compilerWarnings(s *session.Session, set *set) []model.Warning {
	inv := s.Inventory
	if set.member(model.Tool, "nvcc") == nil {
		onPath := inv.Order.ProgramOnPath(catalog.FileNamed(catalog.Tools, "nvcc"))
		return []model.Warning{model.NoCompiler{CUDA: set.major, OnPath: onPath, Cure: s.Adviser.MatchingCompiler(set.major)}}
	}
	if mismatch := mismatchIn(inv, set); mismatch != nil {
		return []model.Warning{model.UnmatchedCompiler{Mismatch: mismatch, Cure: s.Adviser.MatchingCompiler(set.major)}}
	}
	return nil
}

// mismatchIn returns the first pair of pieces that are known not to work together, or nil.
func mismatchIn(inv *inventory.Inventory, set *set) model.Reason {
	piece := func(part model.ToolchainPart, kind model.Kind, name string) model.ToolchainPiece {
		m := set.member(kind, name)
		if m == nil {
			return model.ToolchainPiece{}
		}
		return model.ToolchainPiece{Part: part, Path: m.Path, Release: m.Version.Truncate(2)}
	}
	headers := piece(model.RuntimeHeaders, model.Headers, "cudart")
	if headers.Path != "" {
		headers.Release = cmp.Or(inv.Origins.HeaderRelease(headers.Path), headers.Release)
	}
	return inventory.Compiler{
		NVCC: piece(model.NVCC, model.Tool, "nvcc"), PTXAS: piece(model.PTXAS, model.Tool, "ptxas"), NVVM: piece(model.NVVM, model.Tool, "cicc"),
		RuntimeHeaders: headers, CompilerHeaders: piece(model.CompilerHeaders, model.Headers, "crt"),
	}.Mismatch()
}
