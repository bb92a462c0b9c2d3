package view

import (
	"maps"
	"slices"
	"strings"
	"text/scanner"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
)

// A stub lets a build link the driver where none is installed. It is called libcuda.so and lies in a folder
// of its own, so the loader, which asks for libcuda.so.1, never comes upon it.
const (
	stubFolder, stubName = "stubs", "libcuda.so"
	stubPath             = stubFolder + "/" + stubName
)

// driverStub says where a build's stub comes from: a toolkit's file, or else the driver's headers.
type driverStub struct {
	file string
	// headers starts with cuda.h.
	headers []string
}

// stubOf returns the stub of a set, which is the zero value if it has none. Windows has cuda.lib instead.
func stubOf(inv *inventory.Inventory, set *set) driverStub {
	h := inv.Host
	if h.Windows {
		return driverStub{}
	}
	for _, m := range set.members {
		if file := h.Join(h.Dir(h.Real(m.Path)), stubPath); m.kind == model.Library && h.IsFile(file) {
			return driverStub{file: file}
		}
	}
	runtime := set.member(model.Headers, "cudart")
	if runtime == nil || !h.IsFile(h.Join(runtime.Path, "cuda.h")) {
		return driverStub{}
	}
	var stub driverStub
	for _, name := range []string{"cuda.h", "cudaGL.h", "cudaEGL.h", "cudaVDPAU.h"} {
		stub.headers = append(stub.headers, h.Join(runtime.Path, name))
	}
	if profiler := set.member(model.Headers, "profiler"); profiler != nil {
		stub.headers = append(stub.headers, h.Join(profiler.Path, "cudaProfiler.h"))
	}
	return stub
}

// addStub puts the stub at a path.
func (c *contents) addStub(path string, stub driverStub) {
	if stub.file != "" {
		c.link(path, stub.file)
	} else if stub.headers != nil {
		if made := stubELF(c.inv.Process.Arch, catalog.DriverSOName, driverFunctions(c.inv, stub.headers)); made != nil {
			c.texts[path] = string(made)
		}
	}
}

// keepStub returns a folder in the cache that holds the set's stub alone, or "" if it has none. A toolkit's
// own folder won't do, since its stubs of cuBLAS and the rest would hide the chosen libraries.
func keepStub(inv *inventory.Inventory, set *set) (string, *model.Problem) {
	c, stub := newContents(inv), stubOf(inv, set)
	c.addStub(stubPath, stub)
	if len(c.links)+len(c.texts) == 0 {
		return "", nil
	}
	if stub.headers != nil {
		c.link("cuda.h", stub.headers[0]) // A view is pruned once its links lead nowhere.
	}
	dir, problem := cache{inv}.keep(stubPrefix, set.major, c.records())
	return inv.Host.Join(dir, stubFolder), problem
}

// driverFunctions returns the sorted names under which a program may call the driver, by its headers.
func driverFunctions(inv *inventory.Inventory, headers []string) []string {
	const maxHeader = 16 << 20
	functions := map[string]bool{}
	for _, header := range headers {
		addDeclared(functions, inv.Host.Text(header, maxHeader))
	}
	return slices.Sorted(maps.Keys(functions))
}

// addDeclared adds the functions that a header declares, under any of its conditions, and the names that its
// macros turn them into:
//
//	CUresult CUDAAPI cuMemcpyHtoD(...);                    cuMemcpyHtoD
//	#define cuMemAlloc cuMemAlloc_v2                       cuMemAlloc_v2
//	#define cuMemcpyHtoD __CUDA_API_PTDS(cuMemcpyHtoD_v2)  cuMemcpyHtoD_v2, cuMemcpyHtoD_v2_ptds
func addDeclared(functions map[string]bool, header string) {
	var s scanner.Scanner
	s.Init(strings.NewReader(header))
	s.Mode = scanner.ScanIdents | scanner.ScanComments | scanner.SkipComments
	s.Error = func(*scanner.Scanner, string) {} // A comment may be in any encoding.
	var last, beforeLast string
	for token := s.Scan(); token != scanner.EOF; token = s.Scan() {
		if token != scanner.Ident {
			continue
		}
		word := s.TokenText()
		switch suffix, isPerThread := strings.CutPrefix(last, "__CUDA_API_PT"); {
		case !strings.HasPrefix(word, "cu"):
		case isPerThread:
			functions[word], functions[word+"_pt"+strings.ToLower(suffix)] = true, true
		case last == "CUDAAPI", beforeLast == "define" && strings.HasPrefix(last, "cu"):
			functions[word] = true
		}
		last, beforeLast = word, last
	}
}
