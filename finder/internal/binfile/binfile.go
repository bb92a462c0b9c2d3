// Package binfile reads ELF and PE files the way a loader does, and no more of them than it must.
package binfile

import (
	"errors"
	"io"
)

// Limits on a file's tables. Each is far above what real libraries have.
const (
	MaxNeeded      = 1024
	MaxSymbols     = 2_000_000
	maxName        = 64 << 10
	maxLibraryName = 4096
	// maxRead bounds all the reading of one file, and with it the time and memory that it can cost.
	maxRead = 256 << 20
)

// File is a shared library or a program.
type File struct {
	// Windows says that it is PE, not ELF.
	Windows bool
	// Arch is spelt as GOARCH is. Nothing else is known of a file that is not 64-bit little-endian.
	Arch string
	// Arm64X says that an Arm DLL also has a side for x86-64 programs, which Windows on Arm emulates.
	Arm64X bool
	// Shared says that it can be loaded as a library.
	Shared bool
	// NoOpen says that it was linked with -z nodlopen, so that only a program that links it can have it.
	NoOpen bool
	// SOName is empty in PE, where a library goes by its file name.
	SOName string
	Needed []string
	// Delayed has the DLLs that are linked with /DELAYLOAD, and so loaded at the first call into them.
	Delayed []string
	// RunPath has the entries of DT_RUNPATH, or else of DT_RPATH, as written.
	RunPath []string
	// RunPathFirst says that they are DT_RPATH, which outranks LD_LIBRARY_PATH.
	RunPathFirst bool
	// ExecStack says that it asks for an executable stack, which dlopen refuses from glibc 2.41.
	ExecStack bool
	// Fini is the offset of DT_FINI's function, which linkers put at the end of the code, or zero.
	Fini int64

	symbols symbolTable
	reader  *reader
}

// Import is a symbol that a file needs.
type Import struct {
	Name    string
	Version string
	// Weak says that the symbol may be missing. Its version may not.
	Weak bool
}

type symbolTable interface {
	importsFrom(library string) []Import
	supplies(Import) bool
	provides(Import) bool
}

// ErrCutShort is the one complaint that the loader can't be left to make: it maps a segment unchecked, and
// touching what is cut off raises SIGBUS.
var ErrCutShort = errors.New("it is cut short")

var errNotBinary = errors.New("it is not a shared library")

// Parse reads a file's headers, and makes sure that none of what they describe is cut off.
func Parse(source io.ReaderAt, size int64) (*File, error) {
	r := newReader(source, size)
	file := &File{reader: r}
	switch magic := string(r.bytes(0, min(4, r.size))); {
	case size == 0:
		return nil, errors.New("it is empty")
	case magic == "\x7fELF":
		parseELF(r, file)
	case len(magic) >= 2 && magic[:2] == "MZ":
		file.Windows = true
		parsePE(r, file)
	default:
		r.fail(errNotBinary)
	}
	if r.err != nil {
		return nil, r.err
	}
	return file, nil
}

// ImportsFrom returns the symbols that the file takes from one of its Needed or Delayed.
// For "", it returns those that name no library, which any may supply.
func (f *File) ImportsFrom(library string) []Import {
	if f.symbols == nil {
		return nil
	}
	return f.symbols.importsFrom(library)
}

// Binds returns those of some imports that the loader must find. A linker may leave an undefined symbol
// that no relocation uses. This reads every relocation, so it is for imports that seem to be missing.
func (f *File) Binds(imports []Import) []Import {
	if symbols, isELF := f.symbols.(*elfSymbols); isELF && len(imports) > 0 {
		return symbols.binds(imports)
	}
	return imports
}

// Supplies reports whether an import is satisfied by the file alone, as the library that the import names.
func (f *File) Supplies(symbol Import) bool {
	return f.symbols != nil && f.symbols.supplies(symbol)
}

// Provides reports whether the loader would bind a symbol to the file, when the import names another library.
// glibc asks of the named library only that it AcceptsVersion. It then takes the symbol from the first
// library in scope, such as one in LD_PRELOAD, that defines the symbol with that version or with none.
func (f *File) Provides(symbol Import) bool {
	return f.symbols != nil && f.symbols.provides(symbol)
}

// Err returns the damage that a question about symbols or versions met, after which the answers mean nothing.
func (f *File) Err() error { return f.reader.err }
