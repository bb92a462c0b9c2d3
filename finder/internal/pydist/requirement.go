package pydist

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"cudapathfinder/finder/internal/version"
)

// maxRequirementLength also bounds how deep a marker's brackets can nest.
const maxRequirementLength = 16 << 10

// Requirement is a line of PEP 508, such as `cuda-toolkit[cublas]>=13; sys_platform == "linux"`.
type Requirement struct {
	// Name and Extras are normalized.
	Name   string
	Extras []string
	Range  version.Range
	// URL is set for "name @ URL", which has no Range.
	URL string

	marker string
}

// ParseRequirement reads one requirement.
func ParseRequirement(text string) (Requirement, error) {
	if len(text) > maxRequirementLength {
		return Requirement{}, errors.New("the requirement is longer than the limit of " + strconv.Itoa(maxRequirementLength) + " bytes")
	}
	var r Requirement
	err := r.read(text)
	if err != nil {
		return Requirement{}, errors.New("the requirement " + strconv.Quote(text) + " is invalid: " + err.Error())
	}
	return r, nil
}

func (r *Requirement) read(text string) (err error) {
	name, text := cutName(text)
	if name == "" {
		return errors.New("it does not start with a name")
	}
	r.Name = NormalizeName(name)
	r.Extras, text, err = cutExtras(text)
	if err != nil {
		return err
	}
	if url, ok := strings.CutPrefix(text, "@"); ok {
		r.URL, text, err = cutURL(url)
	} else {
		r.Range, text, err = cutRange(text)
	}
	if err != nil || text == "" {
		return err
	}
	marker, ok := strings.CutPrefix(text, ";")
	if !ok {
		return errors.New(`a ";" must come before ` + strconv.Quote(text))
	}
	r.marker = strings.TrimSpace(marker)
	_, err = evaluateMarker(r.marker, Platform{}, "", false)
	return err
}

func cutExtras(text string) (extras []string, rest string, err error) {
	text, ok := strings.CutPrefix(text, "[")
	if !ok {
		return nil, text, nil
	}
	list, rest, ok := strings.Cut(text, "]")
	if !ok {
		return nil, "", errors.New(`its extras lack a "]"`)
	}
	if strings.TrimSpace(list) == "" {
		return nil, strings.TrimSpace(rest), nil
	}
	for item := range strings.SplitSeq(list, ",") {
		extra, junk := cutName(item)
		if extra == "" || junk != "" {
			return nil, "", errors.New(strconv.Quote(item) + " is not the name of an extra")
		}
		extra = NormalizeName(extra)
		if !slices.Contains(extras, extra) {
			extras = append(extras, extra)
		}
	}
	return extras, strings.TrimSpace(rest), nil
}

// cutURL ends a URL at a space, since a ";" may be part of it.
func cutURL(text string) (url, rest string, err error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return "", "", errors.New(`no URL follows "@"`)
	}
	end := strings.IndexAny(text+" ", " \t")
	return text[:end], strings.TrimSpace(text[end:]), nil
}

func cutRange(text string) (r version.Range, rest string, err error) {
	specifiers, _, _ := strings.Cut(text, ";")
	rest = text[len(specifiers):]
	specifiers = strings.TrimSpace(specifiers)
	if strings.HasPrefix(specifiers, "(") && strings.HasSuffix(specifiers, ")") {
		specifiers = specifiers[1 : len(specifiers)-1]
	}
	r, err = version.ParseRange(specifiers)
	return r, rest, err
}

// AppliesTo reports whether the requirement's marker is known to hold on a platform, when one extra is asked
// for, or none ("").
func (r Requirement) AppliesTo(p Platform, extra string) bool { return r.holds(p, extra, false) }

// MayApplyTo reports whether the marker may hold on a platform with no extra, or with any that it names.
func (r Requirement) MayApplyTo(p Platform) bool {
	quoted := strings.FieldsFunc(r.marker, func(c rune) bool { return c == '"' || c == '\'' })
	return r.holds(p, "", true) || slices.ContainsFunc(quoted, func(text string) bool { return r.holds(p, text, true) })
}

func (r Requirement) holds(p Platform, extra string, ifUndecided bool) bool {
	if r.marker == "" {
		return true
	}
	holds, _ := evaluateMarker(r.marker, p, NormalizeName(extra), ifUndecided) // ParseRequirement checked the marker.
	return holds
}

// String returns the requirement without its marker, as pip takes it.
func (r Requirement) String() string {
	text := r.Name
	if len(r.Extras) > 0 {
		text += "[" + strings.Join(r.Extras, ",") + "]"
	}
	if r.URL != "" {
		return text + " @ " + r.URL
	}
	return text + r.Range.String()
}
