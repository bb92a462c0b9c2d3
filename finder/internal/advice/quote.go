package advice

import (
	"strings"
	"unicode"
)

// quote returns a word as sh takes it, or on Windows as both cmd.exe and PowerShell do. It fails for a word that
// can't be pasted as text. Those two shells share only double quotes, in which each still acts on some characters.
func quote(word string, windows bool) (quoted string, ok bool) {
	plain, special := "-_.=+/:", "\"$`\\!"
	if windows {
		plain, special = plain+`\`, "\"$`%&“”„"
	}
	needsQuotes := func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune(plain, c)
	}
	switch {
	case strings.ContainsFunc(word, func(c rune) bool { return !unicode.IsPrint(c) || c == unicode.ReplacementChar }):
		return "", false
	case !strings.ContainsFunc(word, needsQuotes):
		return word, true
	case !strings.ContainsAny(strings.ReplaceAll(word, "!=", "="), special): // An interactive shell leaves "!=" alone.
		return `"` + word + `"`, true
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'", !windows
}
