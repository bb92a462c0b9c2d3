package catalog

import (
	"strconv"
	"strings"
)

// FileName is a shared library's file name, taken apart.
type FileName struct {
	// Stem is the text before the number: "libcublas", "cublas64".
	Stem string
	// Number is what follows it: "12.9.1.4", "120_0", or nothing.
	Number  string
	windows bool
}

// Split takes a file name apart. It fails for a name that isn't a shared library's.
func Split(name string, windows bool) (FileName, bool) {
	if windows {
		return splitDLL(name)
	}
	at := strings.LastIndex(name, ".so")
	if at <= 0 {
		return FileName{}, false
	}
	number, dotted := strings.CutPrefix(name[at+len(".so"):], ".")
	if dotted != (number != "") || strings.Trim(number, "0123456789.") != "" {
		return FileName{}, false
	}
	return FileName{Stem: name[:at], Number: number}, true
}

func splitDLL(name string) (FileName, bool) {
	base, ok := strings.CutSuffix(strings.ToLower(name), ".dll")
	if !ok || base == "" {
		return FileName{}, false
	}
	tail := len(strings.TrimRight(base, "0123456789._"))
	digits, number, _ := strings.Cut(base[tail:], "_")
	return FileName{Stem: base[:tail] + digits, Number: number, windows: true}, true
}

// On returns the stem on Windows or on Linux.
func (s Stems) On(windows bool) string {
	if windows {
		return s.Windows
	}
	return s.Linux
}

// Is reports whether the name has that stem.
func (n FileName) Is(stems Stems) bool {
	pattern := stems.On(n.windows)
	head, tail, wild := strings.Cut(pattern, "*")
	if !wild {
		return pattern != "" && n.same(n.Stem, pattern)
	}
	return len(n.Stem) > len(head)+len(tail) &&
		n.same(n.Stem[:len(head)], head) && n.same(n.Stem[len(n.Stem)-len(tail):], tail)
}

func (n FileName) same(a, b string) bool {
	return a == b || n.windows && strings.EqualFold(a, b)
}

// Identity is a file name's place in the catalog. The zero value is a name outside it.
type Identity struct {
	Library *Library
	// Part says that the file is one of the library's parts, not the library itself.
	Part bool
	// Number is the first number in the name, or zero.
	Number int
}

// Identify looks a file name up. Whole stems match, so a look-alike or a renamed copy doesn't.
func Identify(name string, windows bool) Identity {
	split, ok := Split(name, windows)
	if !ok {
		return Identity{}
	}
	var id Identity
	for i := range Libraries {
		library := &Libraries[i]
		if split.Is(library.Stems) {
			return Identity{Library: library, Number: split.first(library)}
		}
		for _, part := range library.Parts {
			if id.Library == nil && split.Is(part) {
				id = Identity{Library: library, Part: true, Number: split.first(library)}
			}
		}
	}
	return id
}

func (n FileName) first(library *Library) int {
	digits := n.Number[:len(n.Number)-len(strings.TrimLeft(n.Number, "0123456789"))]
	if n.windows && len(digits) == 3 && library.numberedByCUDA() {
		digits = digits[:2] // nvrtc64_120_0.dll runs the major and the minor together.
	}
	number, _ := strconv.Atoi(digits) // No number, or an absurd one, is zero.
	return number
}

func (l *Library) numberedByCUDA() bool {
	return l.Numbers == nil && l.Package != nil && l.Package.FollowsCUDA
}

// CUDA returns the major that the name alone tells, or zero.
func (id Identity) CUDA() int {
	if id.Library == nil {
		return 0
	}
	if id.Library.numberedByCUDA() && id.Number >= 7 && id.Number < 100 { // CUPTI also uses years.
		return id.Number
	}
	cuda := 0
	for _, number := range id.Library.Numbers {
		if number.File != id.Number {
			continue
		}
		if cuda != 0 {
			return 0
		}
		cuda = number.CUDA
	}
	return cuda
}

// Serves reports whether a CUDA major may use this file name.
func (id Identity) Serves(cuda int) bool {
	if id.Library == nil || id.Number == 0 {
		return true
	}
	for _, number := range id.Library.Numbers {
		if number.CUDA == cuda {
			return number.File == id.Number
		}
	}
	return id.CUDA() == 0 || id.CUDA() == cuda || id.Library.Numbers != nil && cuda > id.CUDA()
}
