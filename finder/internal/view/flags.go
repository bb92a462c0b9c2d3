package view

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/resolve"
	"cudapathfinder/finder/internal/session"
)

// FlagOptions say which flags are wanted.
type FlagOptions struct {
	Compile, Link bool
	// NoRunPath keeps this machine's folders out of what is linked, as a wheel's build must.
	NoRunPath bool
}

// Flags returns what gcc needs to compile against components, or to link them. It writes nothing, unless the
// driver is to be linked and none is installed.
func Flags(s *session.Session, names []string, options FlagOptions) (*model.Flags, *model.Problem) {
	r, paths := s.Resolver, s.Inventory.Host.Paths
	libraries, statics, headers := sortNames(paths, names)
	flags, named := &model.Flags{}, len(libraries)
	libraries = slices.DeleteFunc(libraries, func(name string) bool { return needsStub(s.Inventory, name) })
	// The libraries come first even for a compile, since they settle the major that the link will have.
	plan, _, problem := r.Resolve(model.Request{Names: libraries, Load: true})
	if problem != nil && (options.Link || !problem.Absent()) {
		return nil, problem
	}
	if problem == nil {
		r, flags.Warnings = r.WithMajor(plan.Major.Number), plan.Warnings
	}
	if options.Link {
		flags.Link, problem = linkFlags(paths, plan, options.NoRunPath)
		if problem != nil {
			return nil, problem
		}
	}
	if len(libraries) < named && options.Link {
		more, problem := stubFlags(s.Inventory, r)
		if problem != nil {
			return nil, problem
		}
		flags.Link = append(flags.Link, more...)
	}
	if len(statics) > 0 && options.Link {
		plan, _, problem = r.Resolve(model.Request{Kind: model.Static, Names: statics})
		if problem != nil {
			return nil, problem
		}
		r = r.WithMajor(plan.Major.Number)
		for _, found := range plan.Found {
			flags.Link = append(flags.Link, found.Path)
		}
	}
	if len(headers) > 0 && options.Compile {
		plan, _, problem = r.Resolve(model.Request{Kind: model.Headers, Names: headers})
		if problem != nil {
			return nil, problem
		}
		for _, dir := range plan.Found[0].IncludeDirs {
			flags.Compile = append(flags.Compile, "-I"+dir)
		}
	}
	return flags, nil
}

// needsStub reports whether a name is the driver's, on a Linux where none is installed or named.
func needsStub(inv *inventory.Inventory, name string) bool {
	driver := catalog.LibraryNamed("cuda")
	isDriver := catalog.LibraryNamed(name) == driver || catalog.Identify(name, false).Library == driver
	return isDriver && !inv.Host.Windows && inv.InstalledDriver().Path == "" && inv.Candidates.Override(inv.LibraryTarget(driver)) == nil
}

// stubFlags link the driver through the stub that goes with the runtime.
func stubFlags(inv *inventory.Inventory, r *resolve.Resolver) ([]string, *model.Problem) {
	headers, problem := r.Find(model.Headers, "cudart")
	if problem != nil {
		return nil, problem
	}
	runtime := &set{major: headers.CUDA, members: []*member{{model.Headers, *headers}}}
	c := chooser{inv, r.WithMajor(headers.CUDA), runtime}
	c.add(model.Library, "cudart")
	c.add(model.Headers, "profiler")
	dir, problem := keepStub(inv, runtime)
	if dir == "" && problem == nil {
		_, problem = r.Find(model.Library, "cuda") // With no stub to be had, the driver's absence is the cause.
	}
	return []string{"-L" + dir, "-l:" + stubName}, problem
}

// sortNames splits names by kind, and adds the header set of each library. A name that is unknown
// goes with the libraries, whose search will say so.
func sortNames(paths host.Paths, names []string) (libraries, statics, headers []string) {
	for _, name := range names {
		library, set := catalog.LibraryNamed(name), catalog.FileNamed(catalog.Headers, name)
		if library == nil {
			library = catalog.Identify(name, paths.Windows).Library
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
		if other := catalog.Headers[i].Package; other == p || p.IsToolkits() && other.Toolkit == p.Toolkit {
			return &catalog.Headers[i]
		}
	}
	return nil
}

// linkFlags name each file in full, since wheels have no libcublas.so for -lcublas to find.
func linkFlags(paths host.Paths, plan *model.Plan, noRunPath bool) (flags []string, _ *model.Problem) {
	var dirs []string
	for _, found := range plan.Found {
		if dir := paths.Dir(found.Path); !slices.Contains(dirs, dir) {
			dirs, flags = append(dirs, dir), append(flags, "-L"+dir)
		}
		flags = append(flags, "-l:"+paths.Base(found.Path))
	}
	switch runPath := runPathOf(paths, plan); {
	case paths.Windows || len(runPath) == 0:
		return flags, nil
	case noRunPath: // The linker finds a library's own dependencies through the run path, too.
		return append(flags, "-Wl,--allow-shlib-undefined"), nil
	default:
		more, problem := runPathFlags(runPath)
		return append(flags, more...), problem
	}
}

// runPathOf leaves out the driver, which must be that of whichever machine runs the program.
func runPathOf(paths host.Paths, plan *model.Plan) (dirs []string) {
	for _, step := range plan.Steps {
		library := catalog.Identify(step.Name, paths.Windows).Library
		if dir := paths.Dir(step.Path); library != nil && !library.Driver && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// runPathFlags ask for DT_RPATH. Unlike DT_RUNPATH, it also serves what the libraries open, and
// outranks a stale library path.
func runPathFlags(dirs []string) ([]string, *model.Problem) {
	flags := []string{"-Wl,--disable-new-dtags"}
	for _, dir := range dirs {
		switch {
		case strings.Contains(dir, ":"):
			return nil, model.Fail(model.Unwritable, model.Say("%s can't be put on a run path, because its name has a colon in it", dir).
				Then(`Move it, or pass --no-rpath and start the program with "cudapathfinder run".`))
		case strings.Contains(dir, ","): // -Wl would split it there.
			flags = append(flags, "-Xlinker", "-rpath", "-Xlinker", dir)
		default:
			flags = append(flags, "-Wl,-rpath,"+dir)
		}
	}
	return flags, nil
}
