// Check compares the catalog with the newest wheels of one CUDA major.
//
//	go run ./finder/internal/catalog/check --cuda 13 [--windows] [NAME...]
//
// It prints a line for each entry, and one for each shared library that no entry knows. It exits
// with 1 if an entry disagrees with its wheel, and with 2 for wrong usage. A full run downloads
// several gigabytes from pip's configured index, and keeps one wheel on disk at a time.
package main

import (
	"flag"
	"fmt"
	"io"
	"os"

	"cudapathfinder/finder/internal/catalog"
)

func main() {
	var t target
	flag.IntVar(&t.cuda, "cuda", 0, "the CUDA `major` to check (required)")
	flag.BoolVar(&t.windows, "windows", false, "check the Windows wheels, not the Linux ones")
	flag.Parse()
	if oldest := catalog.MinimumDriver[0].CUDA; t.cuda < oldest {
		usage(fmt.Errorf("--cuda must be %d or later", oldest))
	}
	entries, err := selectEntries(t, flag.Args())
	if err != nil {
		usage(err)
	}
	if wrong := report(os.Stdout, t, entries, listWheel); wrong > 0 {
		fmt.Fprintf(os.Stderr, "check: %d of %d entries disagree\n", wrong, len(entries))
		os.Exit(1)
	}
}

func usage(err error) {
	fmt.Fprintln(os.Stderr, "check:", err)
	fmt.Fprintln(os.Stderr, "usage: check --cuda MAJOR [--windows] [NAME...]")
	os.Exit(2)
}

// A lister returns the wheel that a pip requirement selects.
type lister func(requirement string, windows bool) (wheel, error)

// report checks the entries, one wheel at a time, and returns how many disagree.
func report(out io.Writer, t target, entries []entry, list lister) (wrong int) {
	var order []string
	groups := map[string][]entry{}
	for _, e := range entries {
		if reason := t.excuse(e); reason != "" {
			fmt.Fprintf(out, "skip     %s: %s\n", e, reason)
			continue
		}
		requirement := t.requirement(e.pkg)
		if groups[requirement] == nil {
			order = append(order, requirement)
		}
		groups[requirement] = append(groups[requirement], e)
	}
	for _, requirement := range order {
		w, err := list(requirement, t.windows)
		if err != nil {
			fmt.Fprintf(out, "\nWRONG    %s, for %v: %v\n", requirement, groups[requirement], err)
			wrong += len(groups[requirement])
			continue
		}
		wrong += reportWheel(out, t, groups[requirement], w)
	}
	return wrong
}

func reportWheel(out io.Writer, t target, entries []entry, w wheel) (wrong int) {
	fmt.Fprintf(out, "\n%s\n", w.name)
	for _, e := range entries {
		if found, err := t.check(e, w.files); err != nil {
			fmt.Fprintf(out, "WRONG    %s: %v\n", e, err)
			wrong++
		} else {
			fmt.Fprintf(out, "ok       %s: %s\n", e, found)
		}
	}
	for _, file := range t.unknown(w.files) {
		fmt.Fprintf(out, "unknown  %s\n", file)
	}
	return wrong
}
