package inventory

import (
	"bytes"
	"slices"

	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/host"
)

// stringIndex remembers the library names that each file holds, and lends one buffer to every search.
type stringIndex struct {
	names  map[host.ID][]string
	buffer []byte
}

// NamedIn returns the CUDA libraries whose file names a file holds as strings, to open them late.
func (inv *Inventory) NamedIn(path string) (targets []Target) {
	for _, name := range inv.LibraryNamesIn(path) {
		if t := inv.FileTarget(name); !t.IsForeign() {
			targets = append(targets, t)
		}
	}
	return targets
}

// LibraryNamesIn returns the file name of every library that a binary or a script holds as a string.
func (inv *Inventory) LibraryNamesIn(path string) []string {
	file, err := inv.Host.Open(path)
	if err != nil {
		return nil
	}
	index := &inv.strings
	if index.names == nil {
		index.names = map[host.ID][]string{}
	}
	names, known := index.names[file.ID]
	if !known {
		for _, part := range inv.stringRanges(path) {
			names = index.search(names, file, part, inv.Host.Windows)
		}
		index.names[file.ID] = names
	}
	return names
}

// Mentions reports whether a binary names a library, in the catalog or not, under any number.
func (inv *Inventory) Mentions(binary, name string) bool {
	wanted, _ := catalog.Split(name, inv.Host.Windows)
	return slices.ContainsFunc(inv.LibraryNamesIn(binary), func(named string) bool {
		split, _ := catalog.Split(named, inv.Host.Windows)
		return split.Stem == wanted.Stem
	})
}

// SizeOfStrings returns how much of a file LibraryNamesIn would read.
func (inv *Inventory) SizeOfStrings(path string) (size int64) {
	for _, part := range inv.stringRanges(path) {
		size += part.Size
	}
	return size
}

// stringRanges returns the parts of a file that can hold a string. In libtorch_cuda.so they are under a
// hundredth of it. A file whose sections can't be told counts whole.
func (inv *Inventory) stringRanges(path string) (parts []binfile.Range) {
	if file, err := inv.Loader.Read(path); err == nil {
		for _, name := range []string{".rodata", ".rdata", ".data"} {
			if part, _ := file.Section(name); part.Size > 0 {
				parts = append(parts, part)
			}
		}
	}
	if info, _ := inv.Host.Stat(path); parts == nil {
		return []binfile.Range{{Size: info.Size}}
	}
	return parts
}

// search adds the names in one part of a file.
func (index *stringIndex) search(names []string, file *host.File, part binfile.Range, windows bool) []string {
	const chunk, margin = 64 << 10, 128 // The margin, on each side, is longer than any library's name.
	const reach, mostNames = 4 << 30, 1024
	if index.buffer == nil {
		index.buffer = make([]byte, 1+chunk+2*margin)
	}
	for done := int64(0); done < min(part.Size, reach) && len(names) < mostNames; done += chunk {
		// What can't be read holds no names.
		n, _ := file.ReadAt(index.buffer[1:1+min(chunk+2*margin, part.Size-done)], part.Offset+done)
		data := index.buffer[1 : 1+n]
		if done == 0 { // The buffer's first byte stays NUL, so that a name may begin the part.
			data = index.buffer[:1+n]
		}
		for _, name := range libraryNames(data, windows) {
			if _, isLibrary := catalog.Split(name, windows); isLibrary && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// libraryNames returns the file names that end a C string or a quoted one. Those in the middle of a
// sentence are messages, and not requests.
func libraryNames(data []byte, windows bool) (names []string) {
	extension := []byte(".so")
	if windows {
		extension = []byte(".dll")
	}
	for at := 0; ; {
		found := bytes.Index(data[at:], extension)
		if found < 0 {
			return names
		}
		start, end := at+found, at+found
		for start > at && isNameByte(data[start-1]) {
			start--
		}
		for end < len(data) && isNameByte(data[end]) {
			end++
		}
		if start > 0 && data[start-1] != ' ' && end < len(data) && bytes.IndexByte([]byte("\x00\"'"), data[end]) >= 0 {
			names = append(names, string(data[start:end]))
		}
		at = end
	}
}

func isNameByte(b byte) bool {
	return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || b == '_' || b == '-' || b == '.'
}
