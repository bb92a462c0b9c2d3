package resolve

import (
	"cmp"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/model"
)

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
		c := h.Inspect(h.Host.Join(dir, name))
		if !h.matches(h.target, name) && (c.Flaw != nil || !h.matches(h.target, c.Name)) {
			continue
		}
		c.Flaw = cmp.Or(c.Flaw, h.impostor(h.target, c))
		copies = append(copies, c)
	}
	// A library usually has several names. The SONAME is the one to keep.
	slices.SortStableFunc(copies, func(a, b *Copy) int {
		return TrueFirst(h.Host.Base(a.Path) == a.Name, h.Host.Base(b.Path) == b.Name)
	})
	return h.distinct(copies)
}

// TrueFirst sorts what is true first.
func TrueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func (s *Session) distinct(copies []*Copy) (kept []*Copy) {
	for _, c := range copies {
		if !slices.ContainsFunc(kept, func(other *Copy) bool { return s.Host.Same(c.Path, other.Path) }) {
			kept = append(kept, c)
		}
	}
	return kept
}

// impostor catches a file whose name is one library's, and whose SONAME is another's.
func (s *Session) impostor(t target, c *Copy) *model.Problem {
	switch {
	case t.id.Library == nil: // Outside the catalog, a name may be an alias of anything.
		return nil
	case t.id.Library != c.id.Library, t.id.Part != c.id.Part, t.id.CUDA() != 0 && !c.id.Serves(t.id.CUDA()):
		return model.Problemf(model.NotFound, "%s is really %s", c.Path, c.Name)
	}
	return nil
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
