package view

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Later releases must go on reading this.
const formatOne = "cudapathfinder view, format 1\n" +
	"link\t\"lib/libcudart.so\"\t\"/a b\\n\\xff/libcudart.so.12\"\n" +
	"copy\t\"bin/cudart64_12.dll\"\t\"583680 1750000000\"\n" +
	"text\t\"version.txt\"\t\"CUDA Version 12.9.79\\n\"\n"

func TestFormatOne(t *testing.T) {
	records, err := parseManifest(formatOne)
	require.NoError(t, err)
	assert.Equal(t, record{kind: symlink, path: "lib/libcudart.so", proof: "/a b\n\xff/libcudart.so.12"}, records[0])
	assert.Equal(t, formatOne, formatManifest(records))
}

func FuzzAManifestNeverLeadsOutOfItsView(f *testing.F) {
	f.Add(formatOne)
	for _, path := range []string{"../x", "/x", "lib/../../x", "lib/", ".", ""} {
		f.Add(formatManifest([]record{{kind: textFile, path: path, proof: "mine"}}))
	}
	f.Fuzz(func(t *testing.T, text string) {
		records, _ := parseManifest(text)
		for _, r := range records {
			assert.Equal(t, "/view/"+r.path, filepath.ToSlash(filepath.Join("/view", r.path)))
		}
	})
}
