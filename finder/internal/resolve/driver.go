package resolve

import (
	"fmt"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
)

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
