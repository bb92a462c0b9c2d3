package layout

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRecord(t *testing.T) {
	record := parseRecord(`nvidia/cublas/lib/libcublas.so.12,sha256=abc,105140976
"nvidia/a, ""b"".h",sha256=abc,7

"never closed,sha256=abc,1
nvidia\cudnn\bin\cudnn64_9.dll,,
  ../../libccl.so.1 , sha256=abc , 12
huge,,99999999999999999999
negative,,-4
,,3
bare`)
	assert.Equal(t, []Recorded{
		{"nvidia/cublas/lib/libcublas.so.12", 105140976}, {`nvidia/a, "b".h`, 7}, {"never closed,sha256=abc,1", -1},
		{"nvidia/cudnn/bin/cudnn64_9.dll", -1}, {"../../libccl.so.1", 12}, {"huge", -1}, {"negative", -1}, {"bare", -1},
	}, record)
}

func TestOnlyTheStartOfAHugeRecordIsRead(t *testing.T) {
	assert.Len(t, parseRecord(strings.Repeat("a\n", maxRecordLines+1)), maxRecordLines)
}

// FuzzRecord also checks that no damage hides a good line after it.
func FuzzRecord(f *testing.F) {
	for _, seed := range []string{"", "a/b.so,sha256=x,12\n", `"a,b",,`, `"open,,1`, "a\\b,,-1\r\n", "\xff\x00,,,,", `""",",`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		record := parseRecord(text[:min(len(text), maxRecordLines/2)] + "\nlast.so,,5")
		require.LessOrEqual(t, len(record), strings.Count(text, "\n")+2)
		require.Equal(t, Recorded{"last.so", 5}, record[len(record)-1])
		for _, entry := range record {
			require.NotEmpty(t, entry.Path)
			require.NotContains(t, entry.Path, `\`)
			require.GreaterOrEqual(t, entry.Size, int64(-1))
		}
	})
}

func TestVersionJSON(t *testing.T) {
	for text, version := range map[string]string{
		`{"cuda": {"name": "CUDA SDK", "version": "12.4.1"}}`:    "12.4.1",
		`{"note": "ours", "cuda": {"version": " 12.4.1 "}} junk`: "12.4.1",
		`{"cuda": {"version": "12.4.1\u0000\u001b[2J"}}`:         "",
		`{"cuda": {"version": "12.4`:                             "",
		`{"cuda": null}`:                                         "",
		`[]`:                                                     "",
	} {
		assert.Equal(t, version, parseVersionJSON(text)["cuda"], text)
	}
}

func FuzzVersionJSON(f *testing.F) {
	for _, seed := range []string{`{"cuda": {"version": "12.4.1"}}`, `{"": {"version": "1"}}`, `{"a": {"version": "1\u0000"}}`, "null", `{"a": [`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		versions := parseVersionJSON(text)
		require.NotContains(t, versions, "", "an add-on, which has no key, would get that version")
		for _, version := range versions {
			require.Regexp(t, `^[!-~]*$`, version)
		}
	})
}

func TestVersionText(t *testing.T) {
	for text, major := range map[string]int{
		"CUDA Version 11.0.228\n":                                11,
		"CUDA Version 9.0.176\nCUDA Patch Version 9.0.176.1\n":   9,
		"# ours\n  cuda\tversion  12.4":                          12,
		"CUDA Version: 12.4":                                     12,
		"CUDA Version 120400":                                    0,
		"12.4 is the version of some other program in this root": 0,
	} {
		assert.Equal(t, major, parseVersionText(text), text)
	}
}

func FuzzVersionText(f *testing.F) {
	for _, seed := range []string{"CUDA Version 11.0.228", "cuda version ", "CUDA Version 99999999999999999999", "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		major := parseVersionText(text)
		require.True(t, major == 0 || 7 <= major && major < 100, major)
		require.Equal(t, 12, parseVersionText("CUDA Version 12."+text))
	})
}
