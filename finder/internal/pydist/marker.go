package pydist

import (
	"errors"
	"strconv"
	"strings"

	"cudapathfinder/finder/internal/version"
)

// markerReader evaluates a marker of PEP 508 as it reads it, so no tree is built.
type markerReader struct {
	platform Platform
	extra    string
	// ifUndecided is what a comparison gives whose variable no standard of today has, such as PEP 825's variant_label.
	ifUndecided bool
	rest        string
	err         error
}

// operand is one side of a comparison: a variable, or a quoted text, which has no variable.
type operand struct {
	variable, value string
	isUndecided     bool
}

func evaluateMarker(marker string, p Platform, extra string, ifUndecided bool) (bool, error) {
	m := markerReader{platform: p, extra: extra, ifUndecided: ifUndecided, rest: marker}
	holds := m.disjunction()
	if m.rest != "" {
		m.expected(`"and" or "or"`)
	}
	return holds, m.err
}

// expected notes the first mistake, and ends the reading.
func (m *markerReader) expected(what string) {
	if m.err == nil {
		m.err = errors.New("its marker needs " + what + " at " + strconv.Quote(m.rest))
	}
	m.rest = ""
}

// take consumes a token if it comes next.
func (m *markerReader) take(token string) bool {
	rest, ok := strings.CutPrefix(m.rest, token)
	isStartOfLongerWord := isAlphanumeric(token[0]) && rest != "" && isAlphanumeric(rest[0])
	if !ok || isStartOfLongerWord {
		return false
	}
	m.rest = strings.TrimSpace(rest)
	return true
}

func (m *markerReader) disjunction() bool {
	holds := m.conjunction()
	for m.take("or") {
		next := m.conjunction()
		holds = holds || next
	}
	return holds
}

func (m *markerReader) conjunction() bool {
	holds := m.term()
	for m.take("and") {
		next := m.term()
		holds = holds && next
	}
	return holds
}

func (m *markerReader) term() bool {
	if m.take("(") {
		holds := m.disjunction()
		if !m.take(")") {
			m.expected(`")"`)
		}
		return holds
	}
	left := m.operand()
	operator := m.operator()
	right := m.operand()
	if left.isUndecided || right.isUndecided {
		return m.ifUndecided
	}
	return compare(left, operator, right)
}

func (m *markerReader) operator() string {
	for _, operator := range [...]string{"===", "==", "!=", "~=", "<=", ">=", "<", ">", "in"} {
		if m.take(operator) {
			return operator
		}
	}
	if !m.take("not") || !m.take("in") {
		m.expected("an operator")
	}
	return "not in"
}

func (m *markerReader) operand() operand {
	if strings.HasPrefix(m.rest, `"`) || strings.HasPrefix(m.rest, "'") {
		value, rest, closed := strings.Cut(m.rest[1:], m.rest[:1])
		if !closed {
			m.expected("a closing quote")
		}
		m.rest = strings.TrimSpace(rest)
		return operand{value: value}
	}
	name, rest := cutName(m.rest)
	name = strings.ReplaceAll(name, ".", "_") // Old metadata has "sys.platform".
	value, exists := m.extra, true
	if name != "extra" {
		value, exists = m.platform.variable(name)
	}
	if name == "" || !exists && !strings.Contains(name, "_") { // Any other word is a text that lacks its quotes.
		m.expected("a variable or a quoted text")
		return operand{}
	}
	m.rest = rest
	return operand{name, value, !exists}
}

func (o operand) isUnknown() bool { return o.variable != "" && o.variable != "extra" && o.value == "" }

func (o operand) isVersion() bool { return strings.HasSuffix(o.variable, "_version") }

// isTooShortFor holds for a python_full_version known only as "3.12", beside "3.12.4".
func (o operand) isTooShortFor(other operand) bool {
	own, wanted := version.Version(o.value), version.Version(other.value)
	return o.isVersion() && o.variable != "python_version" && own.Len() < 3 &&
		own.SameRelease(wanted) && wanted.Truncate(3).Compare(own) > 0
}

func compare(left operand, operator string, right operand) bool {
	switch {
	case left.isUnknown() || right.isUnknown() || left.isTooShortFor(right) || right.isTooShortFor(left):
		return true
	case left.variable == "extra" || right.variable == "extra":
		return compareTexts(NormalizeName(left.value), operator, NormalizeName(right.value))
	case left.isVersion() || right.isVersion() || left.variable == "platform_release":
		allowed, err := version.ParseRange(operator + right.value)
		if err == nil {
			return allowed.Contains(version.Version(left.value))
		}
	}
	return compareTexts(left.value, operator, right.value)
}

// compareTexts gives texts no order, as the specification now has it: ">=" means "==".
func compareTexts(left, operator, right string) bool {
	switch operator {
	case "in":
		return strings.Contains(right, left)
	case "not in":
		return !strings.Contains(right, left)
	case "!=":
		return left != right
	case "<", ">":
		return false
	}
	return left == right
}
