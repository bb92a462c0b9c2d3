package resolve

import (
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
)

// Facts returns what a copy's install says about it.
func (s *Session) Facts(c *Copy) layout.Facts {
	facts, ok := s.facts[c.Path]
	if !ok {
		if c.id.Library == nil || !c.id.Library.Driver {
			facts = s.Layout.FactsOf(s.judgeOf(c), c.pkg)
		}
		s.facts[c.Path] = facts
	}
	return facts
}

// judgeOf returns the file by which a copy's wheel is known, which is nearly always its own.
func (s *Session) judgeOf(c *Copy) string {
	if library := c.id.Library; library != nil && !c.id.Part && library.Judge != (catalog.Stems{}) {
		if paths := s.siblings(c, library.Judge); len(paths) > 0 {
			return paths[0]
		}
	}
	return c.Path
}

// Version returns the component's own version, or "".
func (s *Session) Version(c *Copy) string {
	if version := s.Facts(c).Version; version != "" || c.File == nil {
		return version
	}
	if numbers, ok := c.File.FileVersion(); ok && c.id.Library != nil && c.id.Library.Driver {
		return windowsDriverVersion(numbers)
	}
	// A toolkit's real file names carry it, where they have more to them than the SONAME.
	real := s.Host.Base(s.Host.Real(c.Path))
	split, _ := catalog.Split(real, s.Host.Windows)
	if real == c.Name || !strings.Contains(split.Number, ".") {
		return ""
	}
	return split.Number
}

// sourceOf is costly for a copy that no source led to, so it is worked out only for results.
func (s *Session) sourceOf(kind model.Kind, c *Copy) model.Source {
	if c.Source == "" {
		c.Source = s.Layout.SourceOf(c.Path, layout.Want{Kind: kind, Package: c.pkg})
	}
	return c.Source
}
