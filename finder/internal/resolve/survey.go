package resolve

import (
	"cmp"
	"slices"

	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
)

// This file serves the code that looks at a whole machine, and not at one request.

// huntAlone returns the hunt for a target that is asked for by itself, and leaves no trace.
func (s *Session) huntAlone(t target) *hunt {
	return (&solver{terms: s.newTerms(&model.Trace{})}).huntFor(&goal{target: t}, nil)
}

// Copies returns every copy of a name in the search order, of any major, the flawed ones included.
func (s *Session) Copies(kind model.Kind, name string) []*Copy {
	t, ok := s.lookUp(kind, name)
	if !ok {
		return nil
	}
	h := s.huntAlone(t)
	return s.distinct(slices.Collect(h.all))
}

// IsPresent reports whether a name has any copy at all, or a setting that may lead to one.
func (s *Session) IsPresent(kind model.Kind, name string) bool {
	t, _ := s.lookUp(kind, name)
	h := s.huntAlone(t)
	for range h.all {
		return true
	}
	return h.failure != nil || s.search.Beside != ""
}

// Choose returns the copy of one name that a request would get.
func (s *Session) Choose(kind model.Kind, name string) (*model.Found, *model.Problem) {
	plan, _, problem := s.Resolve(model.Request{Kind: kind, Names: []string{name}, Partial: true})
	if problem != nil {
		return nil, problem
	}
	return &plan.Found[0], nil
}

// Parts returns the files that a library opens late from its own folder.
func (s *Session) Parts(c *Copy) (parts []*Copy) {
	if c.id.Library == nil || c.id.Part {
		return nil
	}
	for _, stems := range c.id.Library.Parts {
		parts = append(parts, s.partsBeside(c, stems)...)
	}
	return parts
}

// Lacks returns a problem if a library lacks a symbol that another, which links it, takes from it.
func (s *Session) Lacks(needer, c *Copy) *model.Problem {
	return s.lacking(&goal{target: s.fileTarget(c.Name), role: linked, needer: &pick{Copy: needer}}, c)
}

// Major returns the major that cuda= or its variable gives, or zero.
func (s *Session) Major() int { return cmp.Or(s.major, s.defaultMajor) }

// AskedMajor returns the major that cuda= gives, or zero.
func (s *Session) AskedMajor() int { return s.major }

// WithMajor returns a session that shares what this one has read, under another cuda=.
func (s *Session) WithMajor(major int) *Session {
	other := *s
	other.major = major
	return &other
}

// WithProcess returns a session with the same options for another process.
func (s *Session) WithProcess(process *model.Process) *Session {
	other, _ := New(s.Host, process, s.search) // The options passed once already.
	return other.WithMajor(s.major)
}

// Rank returns a source's place in the search order. Lower comes first.
func (s *Session) Rank(source model.Source) (rank int) {
	for install := range s.Layout.Installs(layout.Want{Kind: model.Library}) {
		if install.Source == source {
			break
		}
		rank++
	}
	return rank
}
