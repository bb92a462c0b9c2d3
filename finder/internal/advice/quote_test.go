package advice

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestQuotingForWindows(t *testing.T) {
	for word, want := range map[string]string{
		`C:\env\python.exe`: `C:\env\python.exe`, `C:\José's env`: `"C:\José's env"`, "a[b,c]==1!2": `"a[b,c]==1!2"`, `C:\%TEMP%`: "", `C:\$env`: "",
	} {
		quoted, ok := quote(word, true)
		assert.Equal(t, want != "", ok, word)
		if ok {
			assert.Equal(t, want, quoted)
		}
	}
}
