package advice

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/version"
)

// rangeOf reads a range of our own making. One that is invalid, as for an unknown version, allows any.
func rangeOf(text string) version.Range {
	r, _ := version.ParseRange(text)
	return r
}

func atLeast(minimum version.Version) version.Range { return rangeOf(">=" + string(minimum)) }

func exactly(v version.Version) version.Range { return rangeOf("==" + string(v)) }
func below(v version.Version) version.Range   { return rangeOf("<" + string(v)) }
func above(v version.Version) version.Range   { return rangeOf(">" + string(v)) }

// ofRelease returns the versions that start with some numbers, such as "13.2".
func ofRelease(release version.Version) version.Range { return rangeOf("==" + string(release) + ".*") }

// soleRelease returns the one release, such as "13.2", that a range allows, or "".
func soleRelease(r version.Range) version.Version {
	if release := r.Minimum().Truncate(2); release != "" && implies(r, ofRelease(release)) {
		return release
	}
	return ""
}

// preferring narrows a range, unless that would leave nothing.
func preferring(r, preferred version.Range) version.Range {
	if both := r.Intersect(preferred); !both.IsEmpty() {
		return both
	}
	return r
}

func clausesOf(r version.Range) []string {
	return strings.FieldsFunc(r.String(), func(c rune) bool { return c == ',' })
}

// implies reports whether every version in one range is known to be in another.
func implies(r, other version.Range) bool {
	return !slices.ContainsFunc(clausesOf(other), func(clause string) bool { return !impliesClause(r, clause) })
}

func impliesClause(r version.Range, clause string) bool {
	if pin := r.Pin(); pin != "" {
		return rangeOf(clause).Contains(pin)
	}
	if slices.Contains(clausesOf(r), clause) {
		return true
	}
	for _, pair := range [...][2]string{{"==", "!="}, {"!=", "=="}, {">=", "<"}, {"<=", ">"}, {"<", ">="}, {">", "<="}} {
		if bound, ok := strings.CutPrefix(clause, pair[0]); ok {
			return r.Intersect(rangeOf(pair[1] + bound)).IsEmpty()
		}
	}
	return false
}

// shortest drops the clauses that the others imply: "==13.*,>=13.1,==13.2.*" gives "==13.2.*".
func shortest(r version.Range) version.Range {
	clauses := clausesOf(r)
	for i := 0; i < len(clauses); i++ {
		others := slices.Delete(slices.Clone(clauses), i, i+1)
		if rest := rangeOf(strings.Join(others, ",")); !rest.IsAny() && impliesClause(rest, clauses[i]) {
			clauses = others
			i--
		}
	}
	if short, err := version.ParseRange(strings.Join(clauses, ",")); err == nil {
		return short
	}
	return r
}
