package wants

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/fatbin"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/pydist"
)

// SeemsOptional is the one guess at whether the package can do without a library. Nothing that rests on it is
// ever a problem, nor ever "ok". Gets says whether the package has another library that it wants.
func (a *Usage) SeemsOptional(library *catalog.Library, major int, gets func(*catalog.Library) bool) bool {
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
func (a *Usage) isOnlyForPlugIn(library *catalog.Library, major int) bool {
	brings := func(w Want) bool {
		listed := w.Target.Package()
		return w.IsCertainRequirement() && (listed == library.Package || slices.Contains(listed.Pulls(major), library.Package))
	}
	if library.IsToolkits() || slices.ContainsFunc(a.Wants, brings) {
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
			ofPlugIn[other] = ofPlugIn[other] || other.IsToolkits() && slices.Contains(libraries, library)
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

// isNamedInPassing reports whether a package may never open a library that its binaries only name. It must open one of
// the toolkit's that it names by number, if it gets no other: ctranslate2 has no use for a GPU without libcublas.so.12.
// triton only mentions libcublas.so, and many mention an add-on such as NCCL.
func (a *Usage) isNamedInPassing(library *catalog.Library, gets func(*catalog.Library) bool) bool {
	hasNumber := func(w Want) bool { return w.Binary != nil && w.Target.FileName != "" }
	getsAnother := func(w Want) bool {
		other := w.Target.ID.Library
		return other != library && other.IsToolkits() && gets(other)
	}
	return !library.IsToolkits() || a.offersExtra(library.Name) || !slices.ContainsFunc(a.For(library), hasNumber) || slices.ContainsFunc(a.Wants, getsAnother)
}

// offersExtra reports whether a package has an extra of some name. By nvidia-nvimgcodec-cu12[nvjpeg], it says that it
// can do without nvJPEG.
func (a *Usage) offersExtra(name string) bool {
	return slices.ContainsFunc(a.Package.Distributions, func(d *pydist.Distribution) bool {
		return slices.Contains(d.Extras(), pydist.NormalizeName(name))
	})
}
