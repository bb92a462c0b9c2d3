package main

import (
	"fmt"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
)

// target is the set of wheels to check against.
type target struct {
	cuda    int
	windows bool
}

// entry is a row of any of the catalog's tables.
type entry struct {
	kind, name string
	pkg        *catalog.Package
	// file is the file's name on the target's system; for a library, its stem.
	file    string
	library *catalog.Library
}

func (e entry) String() string { return e.kind + " " + e.name }

func allEntries(t target) []entry {
	var entries []entry
	for i := range catalog.Libraries {
		l := &catalog.Libraries[i]
		entries = append(entries, entry{"library", l.Name, l.Package, l.Stems.On(t.windows), l})
	}
	add := func(kind string, table []catalog.File) {
		for _, f := range table {
			entries = append(entries, entry{kind, f.Name, f.Package, f.On(t.windows), nil})
		}
	}
	add("headers", catalog.Headers)
	add("tool", catalog.Tools)
	add("bitcode", catalog.Bitcode)
	add("static", catalog.Static)
	return entries
}

// selectEntries returns the entries of every kind with those names; given no names, all.
func selectEntries(t target, names []string) ([]entry, error) {
	all := allEntries(t)
	if len(names) == 0 {
		return all, nil
	}
	var chosen []entry
	for _, name := range names {
		named := slices.DeleteFunc(slices.Clone(all), func(e entry) bool { return !strings.EqualFold(e.name, name) })
		if len(named) == 0 {
			return nil, fmt.Errorf("the catalog has no %q", name)
		}
		chosen = append(chosen, named...)
	}
	return chosen, nil
}

// requirement pins the major where it can, since a wheel's name from CUDA 13 on doesn't.
func (t target) requirement(p *catalog.Package) string {
	if p.FollowsCUDA {
		return fmt.Sprintf("%s==%d.*", p.WheelFor(t.cuda), t.cuda)
	}
	return p.WheelFor(t.cuda)
}

// excuse says why no current wheel should hold the entry, or returns "" if one should.
func (t target) excuse(e entry) string {
	wheel := e.pkg.WheelFor(t.cuda)
	switch {
	case e.file == "":
		return "not on this system"
	case wheel == "":
		return "no wheel"
	case strings.HasPrefix(wheel, "tensorrt-"):
		return "the public index has only a stub that fetches the wheel"
	case e.name == "nvToolsExt" && (t.cuda > 11 || t.windows):
		return "only in Linux wheels before CUDA 12.9"
	case e.name == "cudla" && t.windows:
		return "no Windows wheel"
	case t.cuda == 11 && slices.Contains([]string{"nvtx3interop", "cutensorMp", "nccl_device"}, e.name):
		return "newer than the last wheel for CUDA 11"
	}
	return ""
}
