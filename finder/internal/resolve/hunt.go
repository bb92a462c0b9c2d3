package resolve

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
)

// hunt is the search for one goal's candidates. It goes only as far as it is asked to, and
// remembers the way, since the solver may come back to it.
type hunt struct {
	*terms
	target target
	record *model.Hunt
	// first are the candidates that need no search. If only is set, there are no others.
	first []*Copy
	only  bool
	// places yields where to search.
	places iter.Seq[*layout.Install]
	found  map[*layout.Install][]*Copy
	seen   map[host.ID]bool
	// failure is set where the user's own override is at fault.
	failure *model.Problem
}

type huntKey struct {
	kind                  model.Kind
	role                  role
	label, needer, anchor string
}

func (t *terms) newHunt(wanted target, needer string) *hunt {
	h := &hunt{
		terms: t, target: wanted, record: &model.Hunt{Want: wanted.String(), NeededBy: needer},
		found: map[*layout.Install][]*Copy{}, seen: map[host.ID]bool{},
	}
	t.trace.Hunts = append(t.trace.Hunts, h.record)
	return h
}

// huntFor returns a goal's hunt. The anchor, if any, is a pick of the goal's family.
func (s *solver) huntFor(g *goal, anchor *pick) *hunt {
	key := huntKey{kind: g.kind, role: g.role, label: g.label}
	if g.needer != nil {
		key.needer = g.needer.Path
	}
	if anchor != nil {
		key.anchor = anchor.Path
	}
	if s.hunts[key] == nil {
		s.hunts[key] = s.newHunt(g.target, key.needer)
		s.route(s.hunts[key], g, anchor)
	}
	return s.hunts[key]
}

// route decides where a hunt goes.
func (s *solver) route(h *hunt, g *goal, anchor *pick) {
	if h.useOverride() || h.useLoaded() {
		return
	}
	switch {
	case g.role == part:
		h.offer("beside "+g.needer.Name, g.copy)
		h.only = true
	case anchor != nil:
		h.places = slices.Values(s.folderInstalls(anchor.Copy))
	case g.role == late:
		h.places = slices.Values(s.sameInstall(g.needer))
	case g.role == linked && g.kind == model.Library && g.id.Library == nil && !s.isAsked(g.target):
		h.useForeign(g.needer)
	default:
		h.places = s.searchOrder(g)
	}
}

func (s *solver) searchOrder(g *goal) iter.Seq[*layout.Install] {
	before, after := slices.Concat(s.besideLoadedFamily(g.target), s.beside), []*layout.Install(nil)
	if g.needer != nil && !g.isDriver() {
		// What was asked for by name keeps to the search order, whoever else needs it.
		if near := append(s.sameInstall(g.needer), s.runPathInstalls(g.needer)...); s.isAsked(g.target) {
			after = near
		} else {
			before = slices.Concat(s.besideLoadedFamily(g.target), near, s.beside)
		}
	}
	return func(yield func(*layout.Install) bool) {
		for _, places := range []iter.Seq[*layout.Install]{slices.Values(before), s.Layout.Installs(s.want(g.target)), slices.Values(after)} {
			for install := range places {
				if !yield(install) {
					return
				}
			}
		}
	}
}

func (s *Session) folderInstalls(c *Copy) (installs []*layout.Install) {
	for _, dir := range s.foldersOf(c) {
		installs = append(installs, layout.Folder(c.Source, "beside "+s.Host.Base(c.Path), dir))
	}
	return installs
}

// sameInstall returns a pick's folder, and then the rest of its install.
func (s *Session) sameInstall(p *pick) []*layout.Install {
	installs := s.folderInstalls(p.Copy)
	if p.install != nil && p.Source != model.System {
		installs = append(installs, p.install)
	}
	return append(installs, s.Layout.Around(p.Path, p.Source, "the install of "+s.Host.Base(p.Path))...)
}

func (s *Session) runPathInstalls(p *pick) (installs []*layout.Install) {
	for _, dir := range s.runPathOf(p).Folders {
		installs = append(installs, layout.Folder("", "the run path of "+s.Host.Base(p.Path), dir))
	}
	return installs
}

// useLoaded offers the copies in the process, and reports whether no other could be had.
func (h *hunt) useLoaded() bool {
	loaded := h.loadedCopies(h.target)
	if first := h.FirstLoaded; len(loaded) > 1 && first() != nil {
		slices.SortStableFunc(loaded, func(a, b *Copy) int { return boolOrder(a.CUDA == first().CUDA, b.CUDA == first().CUDA) })
	}
	if h.target.kind == model.Library {
		h.offer("already loaded", loaded...)
	}
	h.only = len(loaded) > 0 && (h.target.fileName != "" || h.target.isDriver())
	return h.only
}

// boolOrder sorts what is true first.
func boolOrder(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// offer adds candidates that need no search.
func (h *hunt) offer(via string, copies ...*Copy) {
	h.first = append(h.first, h.note(&model.Look{Via: via}, copies)...)
}

// note records a look, and gives the hunt copies of its own to pass verdicts on.
func (h *hunt) note(look *model.Look, copies []*Copy) (own []*Copy) {
	h.record.Looks = append(h.record.Looks, look)
	for _, shared := range copies {
		c := *shared
		c.verdict = &model.Verdict{Path: c.Path, CUDA: c.CUDA}
		look.Verdicts = append(look.Verdicts, c.verdict)
		own = append(own, &c)
	}
	return own
}

// all yields the candidates in the search order.
func (h *hunt) all(yield func(*Copy) bool) {
	for _, c := range h.first {
		if !yield(c) {
			return
		}
	}
	if h.only {
		return
	}
	for install := range h.places {
		for _, c := range h.in(install) {
			if !yield(c) {
				return
			}
		}
	}
}

// ranked yields the candidates for a request that has no major yet.
func (h *hunt) ranked(yield func(*Copy) bool) {
	var worse []*Copy
	for c := range h.all {
		if !c.given && h.rank(c) > 0 {
			c.verdict.Reason = cmp.Or(c.verdict.Reason, "another CUDA major is preferred")
			worse = append(worse, c)
		} else if !yield(c) {
			return
		}
	}
	slices.SortStableFunc(worse, func(a, b *Copy) int { return h.rank(a) - h.rank(b) })
	slices.Values(worse)(yield)
}

// in returns an install's candidates, newest first.
func (h *hunt) in(install *layout.Install) []*Copy {
	if copies, ok := h.found[install]; ok {
		return copies
	}
	var copies []*Copy
	want := h.want(h.target)
	for _, dir := range install.Folders(want) {
		for _, c := range h.inFolder(dir) {
			if install.Accepts(c.Path, want) {
				c.Source, c.install = install.Source, install
				copies = append(copies, h.orLoaded(c))
			}
		}
	}
	slices.SortStableFunc(copies, newestFirst)
	h.found[install] = h.note(&model.Look{Via: install.Via, Where: install.Root, Skipped: install.Skipped}, copies)
	return h.found[install]
}

func newestFirst(a, b *Copy) int {
	known := func(c *Copy) int { return cmp.Or(c.CUDA, a.CUDA, b.CUDA) }
	return cmp.Or(known(b)-known(a), b.id.Number-a.id.Number)
}

// orLoaded accounts for a candidate whose SONAME is taken: nobody can get any but the loaded copy.
func (h *hunt) orLoaded(c *Copy) *Copy {
	if h.target.kind != model.Library || c.Flaw != nil {
		return c
	}
	switch loaded := h.loadedNamed(c.Name); {
	case loaded == nil:
		c.given = h.completesLoadedFamily(c)
	case h.matches(h.target, c.Name):
		c.Flaw = model.Problemf(model.Conflict, "%s can't be had, because %s is loaded from %s", c.Path, c.Name, loaded.Folder)
	default: // It was asked for under another name, such as a link's.
		return loaded
	}
	return c
}

func (h *hunt) inFolder(dir string) (copies []*Copy) {
	info, _ := h.Host.Stat(dir)
	if !info.IsDir || h.seen[info.ID] {
		return nil
	}
	h.seen[info.ID] = true
	if h.target.entry != nil {
		return h.filesIn(dir)
	}
	for _, name := range h.libraryNamesIn(dir) {
		c := h.inspect(h.Host.Join(dir, name))
		if !h.matches(h.target, name) && (c.Flaw != nil || !h.matches(h.target, c.Name)) {
			continue
		}
		c.Flaw = cmp.Or(c.Flaw, h.impostor(h.target, c))
		copies = append(copies, c)
	}
	// A library usually has several names. The SONAME is the one to keep.
	slices.SortStableFunc(copies, func(a, b *Copy) int {
		return boolOrder(h.Host.Base(a.Path) == a.Name, h.Host.Base(b.Path) == b.Name)
	})
	return h.distinct(copies)
}

func (s *Session) distinct(copies []*Copy) (kept []*Copy) {
	for _, c := range copies {
		if !slices.ContainsFunc(kept, func(other *Copy) bool { return s.Host.Same(c.Path, other.Path) }) {
			kept = append(kept, c)
		}
	}
	return kept
}

// impostor catches a file that is named as one component, and is another.
func (s *Session) impostor(t target, c *Copy) *model.Problem {
	if t.id.Library == nil || t.id.Library == c.id.Library && t.id.Part == c.id.Part &&
		(t.fileName == "" || t.id.Number == c.id.Number || c.id.Number == 0 || t.id.CUDA() == 0 && t.id.Number > 99) {
		return nil
	}
	return model.Problemf(model.NotFound, "%s is really %s", c.Path, c.Name)
}

func (h *hunt) libraryNamesIn(dir string) (names []string) {
	if name := h.exactName(); name != "" {
		if h.Host.Exists(h.Host.Join(dir, name)) {
			return []string{name}
		}
		return nil
	}
	all, _ := h.Host.List(dir)
	prefix, _, _ := strings.Cut(cmp.Or(h.target.fileName, h.target.id.Library.Stems.On(h.Host.Windows)), ".")
	prefix, _, _ = strings.Cut(prefix, "*")
	for _, name := range all {
		if len(name) > len(prefix) && h.Host.Equal(name[:len(prefix)], prefix) && h.mayHold(h.target, name) {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, func(a, b string) int { return host.CompareNumbered(b, a) })
	return names
}

// exactName returns the one file name to try, where a listing would find no other. The driver's
// full names are left out, because those of removed drivers linger.
func (h *hunt) exactName() string {
	switch t := h.target; {
	case t.id.Library == nil:
		return t.fileName
	case !t.isDriver():
		return ""
	case h.Host.Windows:
		return cmp.Or(t.fileName, t.id.Library.Stems.Windows+".dll")
	default:
		return cmp.Or(t.fileName, t.id.Library.Stems.Linux+".so.1")
	}
}

func (h *hunt) filesIn(dir string) (copies []*Copy) {
	name := h.target.entry.On(h.Host.Windows)
	for _, folder := range h.foldersBelow(dir, h.target.entry) {
		if name != "" && h.Host.Exists(h.Host.Join(folder, name)) {
			copies = append(copies, h.inspectFile(h.target, folder))
		}
	}
	return copies
}

func (s *Session) foldersBelow(dir string, entry *catalog.File) []string {
	folders := []string{dir}
	for _, pattern := range entry.Below {
		top := dir
		for strings.HasPrefix(pattern, "../") {
			top, pattern = s.Host.Dir(top), pattern[len("../"):]
		}
		folders = append(folders, s.Host.Expand(top, pattern)...)
	}
	return folders
}
