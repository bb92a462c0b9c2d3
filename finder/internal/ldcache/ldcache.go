// Package ldcache reads glibc's ld.so.cache.
package ldcache

import (
	"encoding/binary"
	"errors"
	"strings"
)

// MaxSize bounds the file. A large desktop's is under 1 MB.
const MaxSize = 32 << 20

// Entry maps a SONAME to a file.
type Entry struct{ Name, Path string }

const (
	oldMagic, oldHeader, oldEntry = "ld.so-1.7.0", 16, 12
	newMagic, newHeader, newEntry = "glibc-ld.so.cache1.1", 48, 24
	maxString                     = 4096
)

var errDamaged = errors.New("not a valid loader cache")

// Parse returns the entries for a CPU, named as GOARCH names it, in the loader's order.
// It leaves out those that need particular CPU features.
func Parse(data []byte, arch string) ([]Entry, error) {
	if hasPrefix(data, oldMagic) && len(data) >= oldHeader {
		// Before glibc 2.32, a table in an older format comes first.
		end := oldHeader + uint64(binary.LittleEndian.Uint32(data[12:]))*oldEntry
		data = data[min((end+7)&^7, uint64(len(data))):]
	}
	if !hasPrefix(data, newMagic) || len(data) < newHeader {
		return nil, errDamaged
	}
	count := int(binary.LittleEndian.Uint32(data[len(newMagic):]))
	if count > (len(data)-newHeader)/newEntry {
		return nil, errDamaged
	}
	text, flags := string(data), flagsFor(arch)
	entries := make([]Entry, 0, count)
	for i := range count {
		record := data[newHeader+i*newEntry:]
		if binary.LittleEndian.Uint32(record) != flags || binary.LittleEndian.Uint64(record[16:]) != 0 {
			continue
		}
		entry := Entry{stringAt(text, record[4:]), stringAt(text, record[8:])}
		if entry.Name != "" && strings.HasPrefix(entry.Path, "/") {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

func hasPrefix(data []byte, magic string) bool {
	return len(data) >= len(magic) && string(data[:len(magic)]) == magic
}

func flagsFor(arch string) uint32 {
	if arch == "arm64" {
		return 0x0a03
	}
	return 0x0303
}

func stringAt(text string, offset []byte) string {
	text = text[min(int(binary.LittleEndian.Uint32(offset)), len(text)):]
	return text[:max(strings.IndexByte(text[:min(len(text), maxString)], 0), 0)]
}
