package wants

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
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
	links := func(b *inventory.Binary, library *catalog.Library) bool {
		return slices.ContainsFunc(a.For(library), func(w Want) bool { return w.Binary == b && w.Evidence.AtLoad() })
	}
	doesWithout := func(b *inventory.Binary) bool {
		usesCUDA := hasGPUCode(b)
		for _, w := range a.Wants {
			if other := w.Target.ID.Library; w.Evidence.AtLoad() && isToolkits(other) && links(w.Binary, library) && !links(b, other) {
				return false
			}
			usesCUDA = usesCUDA || w.Binary == b && w.Evidence.AtLoad()
		}
		return usesCUDA && !links(b, library)
	}
	return !isToolkits(library) && !slices.ContainsFunc(a.Wants, brings) && slices.ContainsFunc(a.Binaries, doesWithout)
}

func hasGPUCode(b *inventory.Binary) bool {
	return slices.ContainsFunc(b.Members, func(m *inventory.Member) bool {
		code, _ := m.File.Section(".nv_fatbin")
		return m.Own && code.Size > 0
	})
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
