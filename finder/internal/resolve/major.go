package resolve

import (
	"cmp"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/layout"
)

// majorOf tells a copy's CUDA major from the best evidence there is, or returns zero.
func (s *Session) majorOf(c *Copy) int {
	if c.id.Library != nil && c.id.Library.Driver {
		return 0
	}
	if c.pkg != nil && c.pkg.FollowsCUDA && c.id.CUDA() != 0 {
		return c.id.CUDA()
	}
	if c.pkg == nil && c.File != nil { // Reading RECORDs for a stranger's library isn't worth the time.
		return s.linkedMajor(c)
	}
	facts := s.Facts(c)
	if major := cmp.Or(facts.CUDA, c.id.CUDA(), s.linkedMajor(c)); major != 0 {
		return major
	}
	if facts.Hint != 0 && c.id.Serves(facts.Hint) {
		return facts.Hint
	}
	return s.telltaleMajor(c)
}

func (s *Session) linkedMajor(c *Copy) int {
	if c.File == nil {
		return 0
	}
	for _, name := range c.File.Needed {
		if major := catalog.Identify(name, s.Host.Windows).CUDA(); major != 0 {
			return major
		}
	}
	return 0
}

func (s *Session) telltaleMajor(c *Copy) int {
	if c.id.Library == nil || c.id.Part || c.id.Library.Telltale.Text == "" {
		return 0
	}
	const reach = 6 << 20
	telltale := c.id.Library.Telltale
	paths := s.siblings(c, catalog.Stems{Linux: telltale.Stem})
	if len(paths) == 0 {
		return 0
	}
	data, _ := s.Host.Head(paths[0], reach)
	_, after, _ := strings.Cut(data, telltale.Text)
	if major := layout.LeadingNumber(after[:min(3, len(after))]); major < 100 {
		return major
	}
	return 0
}

// rank orders copies while the request has no major yet. Lower is better, and zero is best.
func (t *terms) rank(c *Copy) int {
	if c.CUDA == 0 {
		return 0
	}
	first := t.FirstLoaded()
	if first != nil {
		t.note("CUDA %d is preferred, because %s was loaded first", first.CUDA, first.Name)
		if first.CUDA == c.CUDA {
			return 0
		}
	}
	if driver := t.Driver(); !driver.Runs(c.CUDA) {
		t.note("CUDA %d comes last: it needs driver %d, and this one is %s", c.CUDA, MinimumDriver(c.CUDA), driver.Version)
		return 2
	}
	if first != nil {
		return 1
	}
	return 0
}
