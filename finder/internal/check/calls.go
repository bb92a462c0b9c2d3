package check

import (
	"slices"
	"strings"
	"unicode"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/wants"
)

// unloadedCalls finds the functions that a binary calls from a library which is neither linked nor preloaded.
func unloadedCalls(c *contents, declared *declarations) (findings []model.Finding) {
	preloaded := map[*catalog.Library]bool{}
	for _, b := range c.outermost() {
		for _, link := range linksOf(b, inventory.Undeclared) {
			library := link.Target.ID.Library
			if _, known := preloaded[library]; !known {
				preloaded[library] = !c.isCalled(library) || c.isPreloaded(library)
			}
			if preloaded[library] {
				continue
			}
			reason := model.NeverLoaded{Binary: c.name(link.From.Path), Library: library.Name, Through: reachedThrough(b, library, declared)}
			for _, symbol := range link.Symbols {
				reason.Symbols = append(reason.Symbols, symbol.Name)
			}
			reason.Symbols = sortedSet(reason.Symbols)
			findings = append(findings, model.Finding{Check: "not-linked", Remark: reason.Through != "", Reason: reason})
		}
	}
	return findings
}

// isCalled doesn't hold where the wheel's own binaries define the functions.
func (c *contents) isCalled(library *catalog.Library) bool {
	return slices.ContainsFunc(c.wants, func(w wants.Want) bool { return w.Evidence == model.Called && w.Target.ID.Library == library })
}

// isPreloaded reports whether the wheel shows that it makes a library's symbols global before they are needed.
// Python is not run, so this goes by words, and gives the wheel the benefit of the doubt.
func (c *contents) isPreloaded(library *catalog.Library) bool {
	loadsGlobally := func(code string) bool {
		return containsAny(code, "RTLD_GLOBAL", "load_nvidia_dynamic_lib") || strings.Contains(code, "cudapathfinder") && strings.Contains(code, "preload")
	}
	loadsAllItCalls := func(code string) bool {
		return strings.Contains(code, "cudapathfinder") && containsAny(code, "import_extension", "preload_for")
	}
	// The name may be in a list in another file, or be linked by a library that exists to be loaded globally.
	isNamed := func() bool {
		return c.anyScript(func(code string) bool { return mentions(code, library) }) ||
			slices.ContainsFunc(c.wants, func(w wants.Want) bool { return w.Evidence == model.Linked && w.Target.ID.Library == library })
	}
	return c.anyScript(loadsAllItCalls) || c.anyScript(loadsGlobally) && isNamed()
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// mentions reports whether code has a library's name as a word, as "cublas" and "libcublas.so.12" do.
// The driver's name, "cuda", is in every such file, so only its file's name counts.
func mentions(code string, library *catalog.Library) bool {
	for word := range strings.FieldsFuncSeq(code, func(r rune) bool { return r != '-' && !isInName(r) }) {
		if word == library.Stems.Linux || !library.Driver && strings.EqualFold(word, library.Name) {
			return true
		}
	}
	return false
}

func isInName(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// reachedThrough returns a library that a binary links, and that may link the called one in turn, or "".
// The loader then finds the functions there.
func reachedThrough(b *inventory.Binary, called *catalog.Library, declared *declarations) string {
	for _, link := range b.Links {
		linked := link.Target.ID.Library
		switch {
		case link.Kind == inventory.Declared && mayLink(linked, called):
			return link.Target.Name
		case link.Kind == inventory.Unmet && declared.supplierOf(link.Target.Name) != "":
			return link.Target.Name
		}
	}
	return ""
}

// mayLink holds for cuBLAS and cuBLASLt, and for cuSOLVER and cuBLAS. It doesn't for cuDNN, which opens cuBLAS late.
func mayLink(linked, other *catalog.Library) bool {
	if linked.Family != "" && linked.Family == other.Family {
		return true
	}
	for _, library := range catalog.Libraries {
		if library.Package == linked.Package && slices.Contains(library.Late, other.Name) {
			return false
		}
	}
	return slices.ContainsFunc(catalog.Majors(), func(major int) bool { return slices.Contains(linked.Package.Pulls(major), other.Package) })
}
