package inventory

import (
	"bytes"
	"encoding/json"
	"strings"
)

// compatSection is where a forward-compatibility driver lists, in JSON, what it runs over. Older ones have none.
const compatSection = ".note.cuda.fwd_compatibility"

// IsCompatDriver tells a forward-compatibility driver by its note, or else by its folder's name.
func (inv *Inventory) IsCompatDriver(path string) bool {
	h := inv.Host
	isInCompat := func(path string) bool {
		folder := h.Base(h.Dir(path))
		return strings.HasPrefix(folder, "compat") || strings.Contains(folder, "cuda-compat") || h.Base(h.Dir(h.Dir(path))) == "compat"
	}
	return isInCompat(path) || isInCompat(h.Real(path)) || inv.CompatBranches(path) != nil
}

// CompatBranches returns the branches of the kernel module that a forward-compatibility driver runs over, such as 535, or nil.
func (inv *Inventory) CompatBranches(path string) []int {
	const largestNote = 64 << 10
	library, _ := inv.Loader.Read(path)
	file, err := inv.Host.Open(path)
	if library == nil || err != nil {
		return nil
	}
	section, _ := library.Section(compatSection)
	note := make([]byte, min(section.Size, largestNote))
	n, _ := file.ReadAt(note, section.Offset)
	var listed struct {
		Driver []int `json:"driver"`
	}
	if start := bytes.Index(note[:n], []byte(`{"`)); start >= 0 {
		_ = json.NewDecoder(bytes.NewReader(note[start:n])).Decode(&listed) // A damaged note tells nothing.
	}
	return listed.Driver
}
