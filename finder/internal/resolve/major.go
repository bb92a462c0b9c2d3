package resolve

import (
	"bytes"
	"cmp"
	"fmt"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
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
	_, after, _ := bytes.Cut(data, []byte(telltale.Text))
	if major := layout.LeadingNumber(string(after[:min(3, len(after))])); major < 100 {
		return major
	}
	return 0
}

// FirstLoaded returns the first CUDA library in the process whose major is known, or nil.
func (s *Session) FirstLoaded() *Copy {
	for i := 0; s.firstLoaded == nil && i < len(s.Process.Loaded); i++ {
		if name := s.Process.Loaded[i].Name; catalog.Identify(name, s.Host.Windows).Library != nil {
			if c := s.loadedNamed(name); c.CUDA != 0 {
				s.firstLoaded = c
			}
		}
	}
	return s.firstLoaded
}

// Driver describes the NVIDIA driver. It is learnt without loading it.
type Driver struct {
	// Path is empty if there is no driver library, and Version if that can't be told.
	Path, Version string
}

// Driver returns the driver that a load would get.
func (s *Session) Driver() Driver {
	if s.driver != nil {
		return *s.driver
	}
	s.driver = &Driver{}
	g := &goal{target: componentTarget(catalog.LibraryNamed("cuda"))}
	if _, problem := s.newTerms(&model.Trace{}).solve([]unit{{g}}); problem == nil {
		s.driver.Path, s.driver.Version = g.answer.Path, s.Version(g.answer.Copy)
	}
	if !layout.IsDriverVersion(s.driver.Version) {
		s.driver.Version = s.Layout.KernelDriverVersion()
	}
	return *s.driver
}

// windowsDriverVersion gives NVIDIA's number for a file version, which is its last five digits:
// 32.0.15.6094 is 560.94.
func windowsDriverVersion(numbers [4]int) string {
	digits := numbers[2]%10*10000 + numbers[3]
	return fmt.Sprintf("%d.%02d", digits/100, digits%100)
}

// Runs reports whether the driver can run a major. One whose version is unknown runs any.
func (d Driver) Runs(major int) bool {
	return d.Version == "" || layout.LeadingNumber(d.Version) >= MinimumDriver(major)
}

// MinimumDriver returns the oldest driver for a major. A future one needs at least today's newest.
func MinimumDriver(major int) (driver int) {
	for _, minimum := range catalog.MinimumDriver {
		if minimum.CUDA <= major {
			driver = minimum.Driver
		}
	}
	return driver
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
