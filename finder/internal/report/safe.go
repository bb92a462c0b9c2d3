package report

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Our words quote file names and packages' errors, and are pasted into bug reports.

// Safe returns a message with no password, and nothing that would steer a terminal. It keeps the lines, and the
// bytes of a path that aren't UTF-8.
func Safe(text string) string {
	return escaping(withoutSecrets(text), func(r rune, _ bool) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' })
}

// printable also escapes what would break a line, or has no width.
func printable(text string) string {
	return escaping(text, func(r rune, isUTF8 bool) bool { return unicode.IsControl(r) || !isUTF8 })
}

func escaping(text string, mustEscape func(r rune, isUTF8 bool) bool) string {
	var b strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if mustEscape(r, r != utf8.RuneError || size > 1) {
			b.WriteString(strings.Trim(strconv.Quote(text[:size]), `"`))
		} else {
			b.WriteString(text[:size])
		}
		text = text[size:]
	}
	return b.String()
}

const hidden = "***"

// withoutSecrets hides the credentials in each URL of a text.
func withoutSecrets(text string) string {
	var b strings.Builder
	for {
		before, rest, isURL := strings.Cut(text, "://")
		if b.WriteString(before); !isURL {
			return b.String()
		}
		end := strings.IndexFunc(rest+" ", unicode.IsSpace)
		b.WriteString("://" + withoutSecretParameters(withoutPassword(rest[:end])))
		text = rest[end:]
	}
}

// withoutPassword takes a URL after its scheme. People put "/" and "@" in passwords unescaped, and a token in the
// place of the user.
func withoutPassword(url string) string {
	at := strings.LastIndex(url, "@")
	if at < 0 {
		return url
	}
	switch user, _, hasPassword := strings.Cut(url[:at], ":"); {
	case strings.Contains(user, "/"): // As in host/repository@tag.
		return url
	case hasPassword:
		return user + ":" + hidden + url[at:]
	}
	return hidden + url[at:]
}

func withoutSecretParameters(url string) string {
	place, query, hasQuery := strings.Cut(url, "?")
	if !hasQuery {
		return url
	}
	parameters := strings.Split(query, "&")
	for i, parameter := range parameters {
		name, _, _ := strings.Cut(parameter, "=")
		for _, word := range []string{"pass", "pwd", "token", "secret", "key", "sig"} {
			if name != parameter && strings.Contains(strings.ToLower(name), word) {
				parameters[i] = name + "=" + hidden
			}
		}
	}
	return place + "?" + strings.Join(parameters, "&")
}
