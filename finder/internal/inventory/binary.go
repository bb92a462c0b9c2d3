package inventory

import (
	"slices"

	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/ldso"
	"cudapathfinder/finder/internal/model"
)

// Binary is an extension module or a program, and what it takes to load it. This is the one reader of
// what a binary wants: preloads, needs and the doctor all go by it.
type Binary struct {
	*Member
	// Closure is what the loader would bring in for it.
	Closure *ldso.Closure
	// Members are the binary, and the libraries outside the catalog that it brings in.
	Members []*Member
	// Links are what the members want that the loader may not supply, or not supply well.
	Links []Link
}

// Member is a binary, or a library outside the catalog that it links, directly or not.
type Member struct {
	*Candidate
	RunPath ldso.RunPath
	// Own says that it came with the binary, or from a wheel. Otherwise it is the system's, or is loaded.
	Own bool
}

// Link is one library that a member wants.
type Link struct {
	From   *Member
	Target Target
	Kind   LinkKind
	// Symbols are those that an Undeclared link is for.
	Symbols []binfile.Import
}

// LinkKind says how a member wants a library.
type LinkKind int

// The kinds of link. The first four are to CUDA's libraries, and the rest to libraries outside the catalog.
const (
	Declared   LinkKind = iota // in DT_NEEDED or an import table, or forwarded to from there
	Undeclared                 // called, and linked by no member
	Delayed                    // a DLL's delay import
	OfSystem                   // declared by a member that is the system's, which has its own means to find it
	Aided                      // the loader won't find it, but Suppliers did
	Unmet                      // nobody found it
)

// ReadBinary reads a binary, and the libraries that it brings in. Where only a table of symbols can't be read,
// it returns the binary with the problem.
func (inv *Inventory) ReadBinary(path string) (*Binary, *model.Problem) {
	root, problem := inv.inspectBinary(path)
	if problem != nil {
		return nil, problem
	}
	aid := func(link ldso.Link) string {
		if catalog.Identify(link.Name, inv.Host.Windows).Library != nil {
			return "" // Which copy of a CUDA library to load is for the resolver to choose.
		}
		return inv.Suppliers.Find(link.Name, link.NeededBy.Path, root.Path)
	}
	closure, problem := inv.Loader.ClosureOf(root.Path, root.File, ldso.Walk{Aid: aid})
	if problem != nil {
		return nil, problem
	}
	reader := binaryReader{inv: inv, Binary: &Binary{Closure: closure}, seen: map[*ldso.Object]bool{closure.Objects[0]: true}}
	return reader.read(&Member{Candidate: root, RunPath: closure.Objects[0].RunPath, Own: true})
}

func (inv *Inventory) inspectBinary(path string) (*Candidate, *model.Problem) {
	if !inv.Host.IsAbs(path) {
		return nil, model.Fail(model.Invalid, model.RelativePath{Path: path})
	}
	root := inv.Files.Inspect(inv.Host.Clean(path))
	if _, err := inv.Host.Stat(root.Path); err != nil {
		return nil, &model.Problem{Failure: model.NotFound, Reason: model.Unreadable{Path: root.Path, Err: err}, NeverOptional: true}
	}
	if !inv.Files.IsNative(root) {
		return nil, model.Fail(model.Unloadable, root.Flaw.Reason)
	}
	return root, nil
}

// ReadNative parses a binary, and returns nil unless it is for this system and CPU.
func (inv *Inventory) ReadNative(path string) *binfile.File {
	file, err := inv.Loader.Read(path)
	if err != nil || file.Arch != inv.Process.Arch || file.Windows != inv.Host.Windows {
		return nil
	}
	return file
}

// CUDACalls returns the imports of a file that name no library, and that have the prefix of one of CUDA's.
func (inv *Inventory) CUDACalls(file *binfile.File) []binfile.Import {
	calls, known := inv.calls[file]
	if !known {
		calls = slices.DeleteFunc(file.ImportsFrom(""), func(symbol binfile.Import) bool { return catalog.OwnerOf(symbol.Name) == nil })
		if inv.calls == nil {
			inv.calls = map[*binfile.File][]binfile.Import{}
		}
		inv.calls[file] = calls
	}
	return calls
}

// LinkedMajors returns the majors that the binary's links tell, or nil.
func (b *Binary) LinkedMajors() (majors []int) {
	for _, link := range b.Links {
		if link.Kind == Declared {
			majors = append(majors, link.Target.ID.CUDA())
		}
	}
	return known(majors)
}

// Expects returns the file that the binary's members get for a name outside the catalog, or "".
// Whatever is loaded beforehand must leave that SONAME to that file.
func (b *Binary) Expects(name string) string {
	object := b.Closure.Named(name)
	if object == nil || !slices.ContainsFunc(b.Members, func(m *Member) bool { return m.Path == object.Path }) {
		return ""
	}
	return object.Path
}

// binaryReader sorts a closure into members and links.
type binaryReader struct {
	*Binary
	inv  *Inventory
	seen map[*ldso.Object]bool
}

func (r *binaryReader) read(root *Member) (*Binary, *model.Problem) {
	r.Member, r.Members = root, []*Member{root}
	for i := 0; i < len(r.Members); i++ { // The members grow as their links are followed.
		if !r.Members[i].Loaded {
			r.followLinks(r.Members[i])
		}
	}
	for _, m := range r.Members {
		if !m.Own {
			continue
		}
		r.addUndeclared(m)
		if err := m.File.Err(); err != nil {
			return r.Binary, model.Fail(model.Unloadable, model.Damaged{Path: m.Path, Err: err})
		}
	}
	return r.Binary, nil
}

func (r *binaryReader) followLinks(m *Member) {
	for _, name := range m.File.Needed {
		if r.inv.Loader.LeavesNoChoice(name) {
			continue
		}
		if t := r.inv.FileTarget(name); t.IsForeign() {
			r.followForeign(m, t)
		} else {
			r.addCUDA(m, t, Declared)
		}
	}
	for _, name := range m.File.Delayed {
		if t := r.inv.FileTarget(name); !t.IsForeign() {
			r.addCUDA(m, t, Delayed)
		} else if m.Own {
			r.followDelayed(m, t)
		}
	}
}

func (r *binaryReader) addCUDA(m *Member, t Target, kind LinkKind) {
	if !m.Own {
		kind = OfSystem
	}
	if !slices.ContainsFunc(r.Links, func(l Link) bool { return l.From == m && l.Target.Name == t.Name }) {
		r.Links = append(r.Links, Link{From: m, Target: t, Kind: kind})
	}
}

func (r *binaryReader) followForeign(m *Member, t Target) {
	object := r.Closure.Named(t.Name)
	switch {
	case object == nil:
		r.Links = append(r.Links, Link{From: m, Target: t, Kind: Unmet})
		return
	case object.Aided:
		r.Links = append(r.Links, Link{From: m, Target: t, Kind: Aided})
	}
	if object.File == nil {
		return
	}
	r.addForwarded(m, t.Name, object.File)
	if !r.seen[object] {
		r.seen[object] = true
		r.Members = append(r.Members, r.memberOf(object, m))
	}
}

// followDelayed reads a package's own DLL that is loaded on first use. What that links of CUDA is delayed too.
func (r *binaryReader) followDelayed(m *Member, t Target) {
	path := r.inv.Loader.Find(t.Name, m.RunPath)
	if file, _ := r.inv.Loader.Read(path); file != nil {
		from := &Member{Candidate: r.inv.Files.Inspect(path), RunPath: r.inv.Loader.RunPathOf(path, file)}
		from.Own = r.inv.CameWith(from.Candidate, m.Candidate, m.RunPath)
		for _, name := range slices.Concat(file.Needed, file.Delayed) {
			if t := r.inv.FileTarget(name); from.Own && !t.IsForeign() {
				r.addCUDA(from, t, Delayed)
			}
		}
	}
}

// addForwarded adds the CUDA DLLs to which another DLL forwards the functions that a member takes from it.
func (r *binaryReader) addForwarded(m *Member, name string, file *binfile.File) {
	if !file.Windows || !m.Own {
		return
	}
	for _, symbol := range m.File.ImportsFrom(name) {
		if dll, _, ok := file.ForwardedTo(symbol); ok {
			if t := r.inv.FileTarget(dll); !t.IsForeign() {
				r.addCUDA(m, t, Declared)
			}
		}
	}
}

func (r *binaryReader) memberOf(object *ldso.Object, neededBy *Member) *Member {
	c := r.inv.Files.Inspect(object.Path)
	c.Loaded = object.Loaded
	isOwn := !object.Loaded && neededBy.Own &&
		(object.Aided || r.inv.CameWith(c, neededBy.Candidate, neededBy.RunPath) || r.inv.Sites.IsWheelFile(c.Path, nil))
	return &Member{Candidate: c, RunPath: object.RunPath, Own: isOwn}
}

// addUndeclared adds the components that a member calls without linking them, as openimpala does
// cuBLAS. Only the global namespace can supply those.
func (r *binaryReader) addUndeclared(m *Member) {
	for _, symbol := range r.inv.CUDACalls(m.File) {
		library := catalog.OwnerOf(symbol.Name)
		if symbol.Weak || r.declares(library) || r.supplies(symbol) {
			continue
		}
		at := slices.IndexFunc(r.Links, func(l Link) bool { return l.From == m && l.Kind == Undeclared && l.Target.ID.Library == library })
		if at < 0 {
			at, r.Links = len(r.Links), append(r.Links, Link{From: m, Target: r.inv.LibraryTarget(library), Kind: Undeclared})
		}
		r.Links[at].Symbols = append(r.Links[at].Symbols, symbol)
	}
}

func (b *Binary) declares(library *catalog.Library) bool {
	return slices.ContainsFunc(b.Links, func(l Link) bool { return l.Kind == Declared && l.Target.ID.Library == library && !l.Target.ID.Part })
}

func (b *Binary) supplies(symbol binfile.Import) bool {
	return slices.ContainsFunc(b.Members, func(m *Member) bool { return m.File.Supplies(symbol) })
}

// CameWith reports whether a library lies in another's folder or on its run path, as opposed to being the system's.
func (inv *Inventory) CameWith(c, neededBy *Candidate, runPath ldso.RunPath) bool {
	return slices.ContainsFunc(append(inv.Files.Folders(neededBy), runPath.Folders...), func(dir string) bool {
		return inv.Host.Same(dir, c.Folder)
	})
}
