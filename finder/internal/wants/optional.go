package wants

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/fatbin"
	"cudapathfinder/finder/internal/inventory"
)

// SeemsOptional is the one guess at whether the package can do without a library. Nothing that rests on it is
// ever a problem, nor ever "ok". Gets says whether the package has another library that it wants.
func (a *Account) SeemsOptional(library *catalog.Library, major int, gets func(*catalog.Library) bool) bool {
	wants := a.For(library)
	isLinked := slices.ContainsFunc(wants, func(w Want) bool { return w.Evidence.AtLoad() })
	switch {
	case library.Driver || slices.ContainsFunc(wants, Want.IsCertainRequirement):
		return false
	case isLinked:
		return a.isOnlyForPlugIn(library, major)
	case slices.ContainsFunc(wants, func(w Want) bool { return w.Binary != nil }):
		return a.isNamedInPassing(library, gets)
	}
	return true // Only its Python names the library, or an extra that may not be in use.
}

// isOnlyForPlugIn reports whether a linked library is an add-on that no requirement brings, and some other binary
// does without it, as onnxruntime does without TensorRT. That binary must use CUDA, and all of the toolkit that the
// plug-in uses, or else it is only a helper.
func (a *Account) isOnlyForPlugIn(library *catalog.Library, major int) bool {
	brings := func(w Want) bool {
		listed := w.Target.Package()
		return w.IsCertainRequirement() && (listed == library.Package || slices.Contains(listed.Pulls(major), library.Package))
	}
	if isToolkits(library) || slices.ContainsFunc(a.Wants, brings) {
		return false
	}
	linked := map[*inventory.Binary][]*catalog.Library{}
	for _, w := range a.Wants {
		if w.Evidence.AtLoad() && !slices.Contains(linked[w.Binary], w.Target.ID.Library) {
			linked[w.Binary] = append(linked[w.Binary], w.Target.ID.Library)
		}
	}
	ofPlugIn := map[*catalog.Library]bool{}
	for _, libraries := range linked {
		for _, other := range libraries {
			ofPlugIn[other] = ofPlugIn[other] || isToolkits(other) && slices.Contains(libraries, library)
		}
	}
	return slices.ContainsFunc(a.Binaries, func(b *inventory.Binary) bool {
		for other, isUsed := range ofPlugIn {
			if isUsed && !slices.Contains(linked[b], other) {
				return false
			}
		}
		return !slices.Contains(linked[b], library) && (linked[b] != nil || hasGPUCode(b))
	})
}

func hasGPUCode(b *inventory.Binary) bool {
	return slices.ContainsFunc(b.Members, func(m *inventory.Member) bool { return m.Own && fatbin.IsIn(m.File) })
}

// isNamedInPassing reports whether a library that a binary only names is an add-on, such as NCCL, or whether the
// package gets another of the toolkit's.
func (a *Account) isNamedInPassing(library *catalog.Library, gets func(*catalog.Library) bool) bool {
	return !isToolkits(library) || slices.ContainsFunc(a.Wants, func(w Want) bool {
		other := w.Target.ID.Library
		return other != library && isToolkits(other) && gets(other)
	})
}

func isToolkits(library *catalog.Library) bool {
	return library.Package != nil && library.Package.Toolkit != ""
}
