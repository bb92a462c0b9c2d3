package inventory

import (
	"cmp"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/version"
)

// majorOf tells a file's CUDA major from the best evidence there is, or returns zero.
func (i *Inspector) majorOf(c *Candidate) int {
	switch {
	case c.ID.IsDriver():
		return 0
	case c.Package != nil && c.Package.FollowsCUDA && c.ID.CUDA() != 0:
		return c.ID.CUDA()
	case c.Package == nil && c.File != nil: // Reading RECORDs for a library outside the catalog isn't worth the time.
		return i.linkedMajor(c)
	}
	origin := i.Origin(c)
	if major := cmp.Or(origin.CUDA, c.ID.CUDA(), i.linkedMajor(c)); major != 0 {
		return major
	}
	if origin.Hint != 0 && c.ID.Serves(origin.Hint) {
		return origin.Hint
	}
	return i.majorInText(c)
}

// linkedMajor goes by what a library links: CUDA 12's cuSPARSE links libnvJitLink.so.12.
func (i *Inspector) linkedMajor(c *Candidate) int {
	if c.File == nil {
		return 0
	}
	for _, name := range c.File.Needed {
		if major := catalog.Identify(name, i.host.Windows).CUDA(); major != 0 {
			return major
		}
	}
	return 0
}

// majorInText is the last resort: text near the start of the file, such as NCCL's "+cuda12.9".
func (i *Inspector) majorInText(c *Candidate) int {
	if c.ID.Library == nil || c.ID.Part || c.ID.Library.MajorMarker.Text == "" {
		return 0
	}
	const reach = 6 << 20
	marker := c.ID.Library.MajorMarker
	paths := i.siblings(c, catalog.Stems{Linux: marker.Stem})
	if len(paths) == 0 {
		return 0
	}
	_, after, _ := strings.Cut(i.host.Text(paths[0], reach), marker.Text)
	return catalog.MajorOf(version.Version(after[:min(3, len(after))]))
}
