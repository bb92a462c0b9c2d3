package wire

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const start = "version\x001\x00"

func TestAnyPathSurvives(t *testing.T) {
	var sent Message
	sent.Add("path", "/a b/[1]\n\xff", "")
	sent.Add("global", "1")
	got, err := Decode(string(sent.Encode()[HeaderSize:]))
	require.NoError(t, err)
	assert.Equal(t, []string{"/a b/[1]\n\xff", ""}, got.All("path"))
	assert.Equal(t, "/a b/[1]\n\xff", got.Get("path"))
	assert.True(t, got.Flag("global"))
	assert.False(t, got.Flag("absent"))
}

func TestANULInAValueCannotForgeARecord(t *testing.T) {
	got, err := Decode(string(Message{{"release", "1\x00load\x00000x//evil"}}.Encode()[HeaderSize:]))
	require.NoError(t, err)
	assert.Equal(t, Message{{"release", "1?load?000x//evil"}}, got)
}

func TestMalformedBodiesAreRefused(t *testing.T) {
	for body, want := range map[string]string{
		"":                   "version 1",
		"version\x002\x00":   "version 1",
		"op\x00find\x00":     "version 1",
		start + "op":         "middle of a record",
		start + "op\x00":     "middle of a record",
		start + "op\x00find": "middle of a record",
	} {
		_, err := Decode(body)
		assert.ErrorContains(t, err, want, "%q", body)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(start)
	f.Add(start + "op\x00load\x00name\x00cublas\x00name\x00\x00\x00\xff\x00")
	f.Add(start + "op\x00")
	f.Fuzz(func(t *testing.T, body string) {
		message, err := Decode(body)
		if err != nil {
			return
		}
		data := message.Encode()
		require.Equal(t, body, string(data[HeaderSize:]))
		require.EqualValues(t, len(body), binary.LittleEndian.Uint32(data))
	})
}
