package report

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhatWeQuoteIsSafeToPaste(t *testing.T) {
	for text, want := range map[string]string{
		"no postgres://me:hunter2@db/x here":       "no postgres://me:***@db/x here",
		"'https://me:a/b@c@host/x' or ftp://u:p@h": "'https://me:***@host/x' or ftp://u:***@h",
		"https://ghp_token@host/x":                 "https://***@host/x",
		"db://host/x?user=me&Password=hunter2&a=b": "db://host/x?user=me&Password=***&a=b",
		"git+https://host/repository@v1, me@host":  "git+https://host/repository@v1, me@host",
		"a\x1b[2J\r\u009b\n\t\xffé":                `a\x1b[2J\r\u009b` + "\n\t\xffé",
	} {
		assert.Equal(t, want, Safe(text))
	}
}
