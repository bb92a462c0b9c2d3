// Package wire is the format of requests and replies.
//
// A message is its body's length, as four little-endian bytes, and then the body: keys and values in
// turn, each ended by NUL. The first key is "version". A key may repeat, and a reader passes over
// those that it doesn't know. Values are bytes, so any path survives.
package wire

import (
	"encoding/binary"
	"errors"
	"strings"
)

// Version is that of the format.
const Version = "1"

// HeaderSize is the size of the length, and MaxSize bounds the body.
const HeaderSize, MaxSize = 4, 64 << 20

// Record is one key and its value.
type Record struct{ Key, Value string }

// Message is the records after the version.
type Message []Record

// Decode reads a body.
func Decode(body string) (Message, error) {
	rest, ok := strings.CutPrefix(body, "version\x00"+Version+"\x00")
	if !ok {
		return nil, errors.New("the request doesn't begin with version " + Version + " of the wire format")
	}
	message := make(Message, 0, min(strings.Count(rest, "\x00")/2, 1<<16))
	for rest != "" {
		var record Record
		record.Key, rest, _ = strings.Cut(rest, "\x00")
		if record.Value, rest, ok = strings.Cut(rest, "\x00"); !ok {
			return nil, errors.New("the request ends in the middle of a record")
		}
		message = append(message, record)
	}
	return message, nil
}

// Encode returns the length and the body. A NUL, which only a damaged file can supply, is replaced.
func (m Message) Encode() []byte {
	data := append(make([]byte, HeaderSize, 1024), "version\x00"+Version+"\x00"...)
	for _, record := range m {
		data = append(append(data, record.Key...), 0)
		data = append(append(data, strings.ReplaceAll(record.Value, "\x00", "?")...), 0)
	}
	binary.LittleEndian.PutUint32(data, uint32(len(data)-HeaderSize))
	return data
}

// Add appends a record for each value.
func (m *Message) Add(key string, values ...string) {
	for _, value := range values {
		*m = append(*m, Record{key, value})
	}
}

// Get returns a key's first value, or "".
func (m Message) Get(key string) string {
	for _, record := range m {
		if record.Key == key {
			return record.Value
		}
	}
	return ""
}

// All returns a key's values.
func (m Message) All(key string) (values []string) {
	for _, record := range m {
		if record.Key == key {
			values = append(values, record.Value)
		}
	}
	return values
}

// Flag reports whether a key is "1".
func (m Message) Flag(key string) bool { return m.Get(key) == "1" }
