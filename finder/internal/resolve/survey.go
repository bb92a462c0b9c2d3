package resolve

import (
	"slices"

	"cudapathfinder/finder/internal/model"
)

// Copies returns every copy of a name in the search order, of any major, the flawed ones included.
func (s *Session) Copies(kind model.Kind, name string) []*Copy {
	t, ok := s.lookUp(kind, name)
	if !ok {
		return nil
	}
	h := (&solver{terms: s.newTerms(&model.Trace{})}).huntFor(&goal{target: t}, nil)
	return s.distinct(slices.Collect(h.all))
}

// Parts returns the files that a library opens late from its own folder.
func (s *Session) Parts(c *Copy) (parts []*Copy) {
	if c.id.Library == nil {
		return nil
	}
	for _, stems := range c.id.Library.Parts {
		parts = append(parts, s.partsBeside(c, stems)...)
	}
	return parts
}

// Inspect reads any file as a library.
func (s *Session) Inspect(path string) *Copy { return s.inspect(path) }

// Major returns the major that cuda= or its variable gives, or zero.
func (s *Session) Major() int { return max(s.major, s.defaultMajor) }

// WithMajor returns a session that shares what this one has read, under another cuda=.
func (s *Session) WithMajor(major int) *Session {
	other := *s
	other.major = major
	return &other
}
