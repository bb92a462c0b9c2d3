package ldso

import (
	"slices"

	"cudapathfinder/finder/internal/binfile"
)

// Symbol is an import, and the needed name that its version or its import table ties it to, if any.
type Symbol struct {
	binfile.Import
	From string
}

// binding is the outcome of looking up one file's symbols. It holds in any scope that has the providers,
// which spares us going through libtorch_cuda.so for each binary that links it.
type binding struct {
	providers []*binfile.File
	unbound   []Symbol
}

// Unbound returns the symbols of one object that nothing in its closure supplies, nor any of the global
// files. What is tied to an absent library is left out.
func (l *Loader) Unbound(c *Closure, object *Object, global []*binfile.File) []Symbol {
	var scope []*binfile.File
	for _, each := range c.Objects {
		if each.File != nil {
			scope = append(scope, each.File)
		}
	}
	scope = append(scope, global...)
	isOutOfScope := func(file *binfile.File) bool { return !slices.Contains(scope, file) }
	b := l.bindings[object.File]
	if b == nil || slices.ContainsFunc(b.providers, isOutOfScope) {
		b = &binding{unbound: symbolsOf(object.File)}
		l.bindings[object.File] = b
	}
	// A symbol is likeliest to be in the library that it is tied to, and in PE it can be in no other.
	for _, name := range object.File.Needed {
		if library := c.Named(name); library != nil && library.File != nil {
			b.bind(library.File, func(s Symbol) bool { return s.From == name && library.File.Supplies(s.Import) })
		}
	}
	if !object.File.Windows {
		for _, file := range scope {
			b.bind(file, func(s Symbol) bool { return file.Provides(s.Import) })
		}
	}
	return slices.DeleteFunc(slices.Clone(b.unbound), func(s Symbol) bool {
		library := c.Named(s.From)
		return s.From != "" && (library == nil || library.File == nil)
	})
}

func (b *binding) bind(file *binfile.File, isProvided func(Symbol) bool) {
	before := len(b.unbound)
	if b.unbound = slices.DeleteFunc(b.unbound, isProvided); len(b.unbound) < before && !slices.Contains(b.providers, file) {
		b.providers = append(b.providers, file)
	}
}

// symbolsOf returns the imports that may not be missing.
func symbolsOf(file *binfile.File) (symbols []Symbol) {
	for _, from := range append(slices.Clone(file.Needed), "") {
		for _, each := range file.ImportsFrom(from) {
			if !each.Weak {
				symbols = append(symbols, Symbol{each, from})
			}
		}
	}
	return symbols
}
