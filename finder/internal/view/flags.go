package view

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/resolve"
)

// Flags returns what gcc needs to compile against components, or to link them. It makes no view.
func Flags(s *resolve.Session, names []string, compile, link bool) (*model.Flags, *model.Problem) {
	libraries, statics, headers := sortNames(s, names)
	flags := &model.Flags{}
	// The libraries come first even for a compile, since they settle the major that the link will have.
	plan, _, problem := s.Resolve(model.Request{Names: libraries, Load: true})
	if problem != nil && (link || !problem.Absent()) {
		return nil, problem
	}
	if problem == nil {
		s = withMajorOf(s, plan)
		flags.Link = linkFlags(s, plan)
	}
	if len(statics) > 0 && link {
		if plan, _, problem = s.Resolve(model.Request{Kind: model.Static, Names: statics}); problem != nil {
			return nil, problem
		}
		s = withMajorOf(s, plan)
		for _, found := range plan.Found {
			flags.Link = append(flags.Link, found.Path)
		}
	}
	if len(headers) > 0 && compile {
		if plan, _, problem = s.Resolve(model.Request{Kind: model.Headers, Names: headers}); problem != nil {
			return nil, problem
		}
		for _, dir := range plan.Found[0].IncludeDirs {
			flags.Compile = append(flags.Compile, "-I"+dir)
		}
	}
	if !link {
		flags.Link = nil
	}
	return flags, nil
}

// sortNames parts names by kind, and adds the header set of each library. A name that is unknown
// goes with the libraries, whose search will say so.
func sortNames(s *resolve.Session, names []string) (libraries, statics, headers []string) {
	for _, name := range names {
		library, set := catalog.LibraryNamed(name), catalog.FileNamed(catalog.Headers, name)
		if library == nil {
			library = catalog.Identify(name, s.Host.Windows).Library
		}
		switch static := catalog.FileNamed(catalog.Static, name); {
		case static != nil:
			statics, set = append(statics, name), headersOf(static.Package)
		case library != nil || set == nil:
			libraries = append(libraries, name)
		}
		if set == nil && library != nil {
			set = headersOf(library.Package)
		}
		if set != nil {
			headers = append(headers, set.Name)
		}
	}
	return libraries, statics, headers
}

// headersOf returns a package's header set, or nil. The driver has no package, and the runtime has its cuda.h.
func headersOf(p *catalog.Package) *catalog.File {
	if p == nil {
		return catalog.FileNamed(catalog.Headers, "cudart")
	}
	for i := range catalog.Headers {
		if other := catalog.Headers[i].Package; other == p || p.Toolkit != "" && other.Toolkit == p.Toolkit {
			return &catalog.Headers[i]
		}
	}
	return nil
}

func withMajorOf(s *resolve.Session, plan *model.Plan) *resolve.Session {
	for _, found := range plan.Found {
		if found.CUDA != 0 {
			return s.WithMajor(found.CUDA)
		}
	}
	return s
}

// linkFlags name each file in full, since wheels have no libcublas.so for -lcublas to find.
func linkFlags(s *resolve.Session, plan *model.Plan) (flags []string) {
	var dirs, runPath []string
	for _, found := range plan.Found {
		if dir := s.Host.Dir(found.Path); !slices.Contains(dirs, dir) {
			dirs, flags = append(dirs, dir), append(flags, "-L"+dir)
		}
		flags = append(flags, "-l:"+s.Host.Base(found.Path))
	}
	for _, step := range plan.Steps {
		library := catalog.Identify(step.Name, s.Host.Windows).Library
		// The driver must be that of whichever machine runs the program.
		if dir := s.Host.Dir(step.Path); library != nil && !library.Driver && !slices.Contains(runPath, dir) {
			runPath = append(runPath, dir)
		}
	}
	if s.Host.Windows || len(runPath) == 0 {
		return flags
	}
	// DT_RPATH, unlike DT_RUNPATH, also serves what the libraries open, and outranks a stale library path.
	flags = append(flags, "-Wl,--disable-new-dtags")
	for _, dir := range runPath {
		if slices.Contains([]byte(dir), ',') { // -Wl would part it there.
			flags = append(flags, "-Xlinker", "-rpath", "-Xlinker", dir)
		} else {
			flags = append(flags, "-Wl,-rpath,"+dir)
		}
	}
	return flags
}
