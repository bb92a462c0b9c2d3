package trial

import (
	"slices"
	"strconv"
)

// facts are what was written down of one trial, in order.
type facts []fact

type fact struct{ key, value string }

func parseFacts(fields []string) (parsed facts) {
	for i := 0; i+1 < len(fields); i += 2 {
		parsed = append(parsed, fact{fields[i], fields[i+1]})
	}
	return parsed
}

func (fs facts) index(key string) int {
	return slices.IndexFunc(fs, func(f fact) bool { return f.key == key })
}

func (fs facts) has(key string) bool { return fs.index(key) >= 0 }

// text returns a key's first value, or "".
func (fs facts) text(key string) string {
	if at := fs.index(key); at >= 0 {
		return fs[at].value
	}
	return ""
}

// number returns a key's first value, or zero.
func (fs facts) number(key string) int {
	number, _ := strconv.Atoi(fs.text(key))
	return number
}

func (fs facts) all(key string) (values []string) {
	for _, f := range fs {
		if f.key == key {
			values = append(values, f.value)
		}
	}
	return values
}

// groups returns each fact of a key, with those that follow it until the next.
func (fs facts) groups(key string) (groups []facts) {
	for at := fs.index(key); at >= 0; {
		fs = fs[at:]
		if at = fs[1:].index(key); at < 0 {
			return append(groups, fs)
		}
		at++
		groups = append(groups, fs[:at])
	}
	return groups
}

// before returns the facts up to the first of a key.
func (fs facts) before(key string) facts {
	if at := fs.index(key); at >= 0 {
		return fs[:at]
	}
	return fs
}
