package needs

import (
	"bytes"
	"slices"

	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/resolve"
)

// clue is one sign that a library is wanted.
type clue struct {
	library *catalog.Library
	// file is set where the clue asks for one file name.
	file string
	// major is the CUDA major that it implies, or zero.
	major    int
	evidence model.Evidence
	// by is the file that holds it.
	by string
}

func (c clue) firm() bool { return c.evidence == model.Linked || c.evidence == model.Called }

func fileClue(s *resolve.Session, name string, evidence model.Evidence, by string) (clue, bool) {
	id := catalog.Identify(name, s.Host.Windows)
	c := clue{library: id.Library, major: id.CUDA(), evidence: evidence, by: by}
	if id.Number != 0 && !id.Part {
		c.file = name
	}
	return c, id.Library != nil
}

// binaryClues reads a subject's binaries. What it carries a copy of, it doesn't want of anyone.
func binaryClues(s *resolve.Session, paths []string) (clues []clue) {
	binaries := withTheirOwnLibraries(s, paths)
	for _, b := range binaries {
		for _, name := range b.File.Needed {
			if c, ok := fileClue(s, name, model.Linked, b.Path); ok {
				clues = append(clues, c)
			}
		}
		clues = append(clues, calledClues(s, b, binaries)...)
		for _, c := range namedClues(s, b.Path) {
			if !links(s, b, c.library) {
				clues = append(clues, c)
			}
		}
	}
	for _, b := range binaries {
		if carried := catalog.Identify(b.Name, s.Host.Windows).Library; carried != nil {
			clues = slices.DeleteFunc(clues, func(c clue) bool { return c.library == carried })
		}
	}
	return clues
}

// withTheirOwnLibraries reads binaries, and those outside the catalog that their run paths lead to.
func withTheirOwnLibraries(s *resolve.Session, paths []string) (binaries []*resolve.Copy) {
	seen := map[host.ID]bool{}
	for todo := slices.Clone(paths); len(todo) > 0; todo = todo[1:] {
		info, _ := s.Host.Stat(todo[0])
		if !info.Regular || seen[info.ID] {
			continue
		}
		seen[info.ID] = true
		b := s.Inspect(todo[0])
		if b.File == nil || b.File.Arch != s.Process.Arch || b.File.Windows != s.Host.Windows {
			continue
		}
		binaries = append(binaries, b)
		for _, name := range b.File.Needed {
			if catalog.Identify(name, s.Host.Windows).Library != nil || catalog.IsRuntime(name, s.Host.Windows) {
				continue
			}
			for _, dir := range s.Layout.RunPathOf(b.Path, b.File).Folders {
				todo = append(todo, s.Host.Join(s.Host.Real(dir), name))
			}
		}
	}
	return binaries
}

func links(s *resolve.Session, b *resolve.Copy, library *catalog.Library) bool {
	return slices.ContainsFunc(b.File.Needed, func(name string) bool { return catalog.Identify(name, s.Host.Windows).Library == library })
}

func calledClues(s *resolve.Session, b *resolve.Copy, all []*resolve.Copy) (clues []clue) {
	supplied := func(symbol binfile.Import) bool {
		return slices.ContainsFunc(all, func(other *resolve.Copy) bool { return other.File.Supplies(symbol) })
	}
	for _, symbol := range b.File.ImportsFrom("") {
		c := clue{library: catalog.OwnerOf(symbol.Name), evidence: model.Called, by: b.Path}
		if c.library != nil && !symbol.Weak && !slices.Contains(clues, c) && !links(s, b, c.library) && !supplied(symbol) {
			clues = append(clues, c)
		}
	}
	return clues
}

// namedClues searches a file for the file names of libraries, as far as any real one goes.
func namedClues(s *resolve.Session, path string) (clues []clue) {
	const chunk, margin = 1 << 20, 128 // The margin, on each side, is longer than any library's name.
	const reach = 4 << 30
	file, err := s.Host.Open(path)
	if err != nil {
		return nil
	}
	buffer := make([]byte, min(chunk+2*margin, file.Size))
	for offset := int64(0); offset < min(file.Size, reach); offset += chunk {
		n, _ := file.ReadAt(buffer, offset) // What can't be read holds no names.
		for _, name := range libraryNames(buffer[:n], s.Host.Windows) {
			if c, ok := fileClue(s, name, model.Named, path); ok && !slices.Contains(clues, c) {
				clues = append(clues, c)
			}
		}
	}
	return clues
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
