package pydist

import (
	"strings"

	"cudapathfinder/finder/internal/catalog"
)

// NormalizeName gives a distribution's or an extra's name the spelling of PEP 503, in which names
// are compared: "Nvidia_cuBLAS.cu12" gives "nvidia-cublas-cu12".
func NormalizeName(name string) string {
	if matched, rest := matchName(name, name); matched == len(name) && rest == "" {
		return name
	}
	normal := make([]byte, 0, len(name))
	for name != "" {
		var c byte
		c, name = nextNormal(name)
		normal = append(normal, c)
	}
	return string(normal)
}

// IsLibraryOf reports whether a library is named after a distribution, as libtorch_cuda.so is after torch and
// libcudf.so after libcudf-cu12. Nothing better can be known of a distribution that isn't installed.
func IsLibraryOf(distribution, library string) bool {
	stem := strings.TrimPrefix(distribution, "lib")
	if catalog.MajorInName(stem) != 0 {
		stem = stem[:strings.LastIndex(stem, "-")]
	}
	return strings.HasPrefix(strings.TrimPrefix(NormalizeName(library), "lib")+"-", stem+"-")
}

// IsPlugInOf reports whether a distribution is named as a part of another, as jax-cuda12-plugin is of jax.
func IsPlugInOf(core, name string) bool { return strings.HasPrefix(name, core+"-") }

// nextNormal returns the first character of a name's normal spelling, and the rest of the name.
func nextNormal(name string) (c byte, rest string) {
	c, rest = name[0], name[1:]
	switch {
	case c == '-' || c == '_' || c == '.':
		return '-', strings.TrimLeft(rest, "-_.")
	case 'A' <= c && c <= 'Z':
		return c - 'A' + 'a', rest
	}
	return c, rest
}

// matchName returns how much of a normalized text a name starts with, and the rest of the name.
// It makes no string, since a site may hold thousands of names.
func matchName(name, normal string) (matched int, rest string) {
	for name != "" && matched < len(normal) {
		c, rest := nextNormal(name)
		if c != normal[matched] {
			break
		}
		name = rest
		matched++
	}
	return matched, name
}

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

// cutName takes a name of PEP 508 off the start of a text, and the spaces around it.
func cutName(text string) (name, rest string) {
	text = strings.TrimSpace(text)
	end := 0
	for i := range len(text) {
		if isAlphanumeric(text[i]) {
			end = i + 1
		} else if i == 0 || text[i] != '-' && text[i] != '_' && text[i] != '.' {
			break
		}
	}
	return text[:end], strings.TrimSpace(text[end:])
}
