// Package host is the only code that reads files. Package atomicfs writes them.
//
// A Host remembers what it has seen, so it serves one request. It spells paths as the system that
// it stands for does, which need not be the one that it runs on.
package host

import (
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/version"
)

// MaxEntries bounds the listing of one folder.
const MaxEntries = 500_000

// ID is a file's identity, the same under all its names.
type ID struct{ Device, Index uint64 }

// Info describes a file, after its links are followed.
type Info struct {
	ID                         ID
	Size, Modified             int64
	IsDir, Regular, Executable bool
}

// Disk is a file system. No method may block on a FIFO or a device.
type Disk interface {
	Stat(path string) (Info, error)
	List(dir string) ([]string, error)
	Readlink(path string) (string, error)
	Open(path string) (Opened, Info, error)
}

// Opened is an open file.
type Opened interface {
	io.ReaderAt
	io.Closer
}

// Cached is an Opened whose pages the kernel can be asked to fetch.
type Cached interface {
	Opened
	// IsWarm reports whether the page at an offset was in memory. Afterwards it is.
	IsWarm(offset int64) bool
	// WillNeed starts the reading of a range, and doesn't wait for it.
	WillNeed(offset, size int64) error
}

// Host is a Disk with a memory.
type Host struct {
	Paths
	// Exhausted is set if the process ran out of descriptors or memory. A miss then proves nothing.
	Exhausted error

	disk     Disk
	lookUps  int
	stats    map[string]answer[Info]
	listings map[string]answer[[]string]
	links    map[string]answer[string]
	reals    map[string]string
	// glances has the folders that were glanced at, and whether all their names are in listings.
	glances map[string]bool
	current *File
	opened  Opened
}

// answer is what the disk said of a path.
type answer[T any] struct {
	value T
	err   error
}

var errTooManyEntries = errors.New("the folder has more entries than the limit of 500000")

// New returns a Host over disk. Close it after use.
func New(disk Disk, windows bool) *Host {
	return &Host{
		Paths: Paths{windows}, disk: disk,
		stats: map[string]answer[Info]{}, listings: map[string]answer[[]string]{},
		links: map[string]answer[string]{}, reals: map[string]string{}, glances: map[string]bool{},
	}
}

// Close releases the one descriptor that a Host may hold.
func (h *Host) Close() {
	if h.opened != nil {
		_ = h.opened.Close() // It was only read.
	}
	h.current, h.opened = nil, nil
}

// ask puts a question to the disk once for each path, and charges it to the budget.
func ask[T any](h *Host, known map[string]answer[T], path string, question func(Disk, string) (T, error)) (T, error) {
	h.countLookUp(path, remembered)
	result, ok := known[path]
	if ok {
		return result.value, result.err
	}
	if err := h.glanceRulesOut(path); err != nil {
		return result.value, err
	}
	h.countLookUp(path, fromDisk)
	result.value, result.err = question(h.disk, path)
	h.note(result.err)
	known[path] = result
	return result.value, result.err
}

// Stat describes a file.
func (h *Host) Stat(path string) (Info, error) { return ask(h, h.stats, path, Disk.Stat) }

// IsDir reports whether path leads to a folder.
func (h *Host) IsDir(path string) bool {
	if h.glances[path] {
		return h.listings[path].err == nil
	}
	info, _ := h.Stat(path)
	return info.IsDir
}

// IsFile reports whether path leads to a regular file.
func (h *Host) IsFile(path string) bool {
	info, _ := h.Stat(path)
	return info.Regular
}

// Exists reports whether there is anything of that name, even a link that leads nowhere.
func (h *Host) Exists(path string) bool {
	// Most of what is tried is absent, and this order settles that with one look-up.
	if _, err := h.readlink(path); err == nil || errors.Is(err, fs.ErrNotExist) {
		return err == nil
	}
	_, err := h.Stat(path)
	return err == nil
}

func (h *Host) readlink(path string) (string, error) { return ask(h, h.links, path, Disk.Readlink) }

// Same reports whether two paths lead to one file.
func (h *Host) Same(a, b string) bool {
	if a == b {
		return true
	}
	first, errFirst := h.Stat(a)
	second, errSecond := h.Stat(b)
	return errFirst == nil && errSecond == nil && first.ID == second.ID
}

// List returns a folder's names, in no order. The caller must not change them.
func (h *Host) List(dir string) ([]string, error) { return ask(h, h.listings, dir, Disk.List) }

// Expand returns the folders under root that match pattern, higher numbers first.
// The pattern's elements are separated by "/", and each may hold one "*". The root is plain text.
func (h *Host) Expand(root, pattern string) []string {
	element, rest, more := strings.Cut(pattern, "/")
	var paths []string
	for _, name := range h.matching(root, element) {
		switch path := h.Join(root, name); {
		case more:
			paths = append(paths, h.Expand(path, rest)...)
		case h.IsDir(path):
			paths = append(paths, path)
		}
	}
	return paths
}

func (h *Host) matching(dir, element string) []string {
	if !strings.Contains(element, "*") {
		return []string{element}
	}
	names, _ := h.List(dir)
	var matches []string
	for _, name := range names {
		if h.Match(element, name) {
			matches = append(matches, name)
		}
	}
	slices.SortFunc(matches, func(a, b string) int { return version.CompareNames(b, a) })
	return matches
}

// Real returns path with every link resolved, or path itself if the links form a loop.
func (h *Host) Real(path string) string {
	h.countLookUp(path, remembered)
	real, ok := h.reals[path]
	if !ok {
		real = h.followLinks(path)
		h.reals[path] = real
	}
	return real
}

// WithoutDots resolves a folder that has ".." in it, as one from a run path such as $ORIGIN/../lib has.
func (h *Host) WithoutDots(dir string) string {
	if strings.Contains(dir, "..") {
		return h.Real(dir)
	}
	return dir
}

func (h *Host) followLinks(path string) string {
	const maxLinks = 40
	done, todo := h.splitRoot(path)
	for links := 0; len(todo) > 0; {
		next := h.Join(done, todo[0])
		target, err := h.readlink(next)
		switch {
		case todo[0] == "..":
			done, todo = h.Dir(done), todo[1:]
		case err != nil:
			done, todo = next, todo[1:]
		case links == maxLinks:
			return path
		default:
			links++
			root, elements := h.splitRoot(target)
			if todo = append(elements, todo[1:]...); root != "" {
				done = root
			}
		}
	}
	return done
}

func (h *Host) note(err error) {
	if h.Exhausted == nil && err != nil && exhausted(err) {
		h.Exhausted = err
	}
}
