package layout

import (
	"cmp"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/host"
)

// Only the start of a larger RECORD is read.
const maxRecordSize, maxRecordLines = 16 << 20, 200_000

// Distribution is an installed wheel, as the name of its dist-info folder describes it.
type Distribution struct {
	// Site is the folder that it is installed in, and Dir is its dist-info.
	Site, Dir string
	Version   string

	name   string
	record []Recorded
}

// Recorded is a line of RECORD.
type Recorded struct {
	// Path is relative to the site, and written with "/".
	Path string
	// Size is -1 where none is given.
	Size int64
}

// claim is a distribution's word that it installed a file.
type claim struct {
	*Distribution
	Size int64
}

// Name returns the name as PyPI spells it.
func (d *Distribution) Name() string { return NormalizeName(d.name) }

// Pin returns the requirement for exactly this release.
func (d *Distribution) Pin() string { return d.Name() + "==" + d.Version }

// NormalizeName gives a distribution's name the spelling in which names are compared.
func NormalizeName(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(name), "_", "-"), ".", "-")
}

// CUDA returns the major in a name such as nvidia-nccl-cu12, or zero.
func (d *Distribution) CUDA() int {
	_, cuda := SplitMajor(d.Name())
	return cuda
}

// SplitMajor takes the "-cu12" off a normalized name.
func SplitMajor(name string) (base string, cuda int) {
	if at := strings.LastIndex(name, "-cu"); at >= 0 {
		if cuda, err := strconv.Atoi(name[at+len("-cu"):]); err == nil && cuda > 0 && cuda < 100 {
			return name[:at], cuda
		}
	}
	return name, 0
}

// IsWheelOf reports whether a normalized name is that of a package's wheel, for any major.
func IsWheelOf(name string, p *catalog.Package) bool {
	base, _ := SplitMajor(name)
	return base == strings.TrimSuffix(p.Wheel, "-cu{cuda}") || base == strings.TrimSuffix(p.Wheel13, "-cu{cuda}")
}

func (d *Distribution) isOf(p *catalog.Package) bool {
	// A site may hold thousands, so first rule most of them out without making a string.
	mayBe := func(wheel string) bool {
		return len(wheel) > 1 && len(d.name) > 1 && strings.EqualFold(wheel[:2], d.name[:2])
	}
	return (mayBe(p.Wheel) || mayBe(p.Wheel13)) && IsWheelOf(d.Name(), p)
}

func (l *Layout) distributions(s *site) []*Distribution {
	if s.distributions != nil {
		return s.distributions
	}
	names, _ := l.host.List(s.dir)
	all := make([]Distribution, 0, len(names)/2)
	for _, name := range names {
		stem, ok := strings.CutSuffix(name, ".dist-info")
		if at := strings.LastIndexByte(stem, '-'); ok && at > 0 {
			all = append(all, Distribution{Site: s.dir, Dir: name, name: stem[:at], Version: stem[at+1:]})
		}
	}
	s.distributions = make([]*Distribution, len(all))
	for i := range all {
		s.distributions[i] = &all[i]
	}
	return s.distributions
}

// Distributions returns the wheels of a package on the search path, or all wheels for nil.
func (l *Layout) Distributions(p *catalog.Package) (found []*Distribution) {
	for _, s := range l.allSites() {
		found = append(found, l.distributionsOf(s, p)...)
	}
	return found
}

func (l *Layout) distributionsOf(s *site, p *catalog.Package) (found []*Distribution) {
	if p == nil {
		return l.distributions(s)
	}
	for _, d := range l.distributions(s) {
		if d.isOf(p) {
			found = append(found, d)
		}
	}
	slices.SortFunc(found, func(a, b *Distribution) int { return host.CompareNumbered(a.Dir, b.Dir) })
	return found
}

// Metadata returns the start of one of a distribution's own files, such as METADATA.
func (l *Layout) Metadata(d *Distribution, file string, limit int64) string {
	return l.host.Text(l.host.Join(d.Site, d.Dir+"/"+file), limit)
}

// Record returns the files that a distribution installed.
func (l *Layout) Record(d *Distribution) []Recorded {
	if d.record == nil {
		d.record = parseRecord(l.Metadata(d, "RECORD", maxRecordSize))
	}
	return d.record
}

// parseRecord takes each line alone, so that a damaged one can't swallow those after it.
func parseRecord(text string) []Recorded {
	record := make([]Recorded, 0, min(strings.Count(text, "\n")+1, maxRecordLines))
	lines := 0
	for line := range strings.Lines(text) {
		if lines++; lines > maxRecordLines {
			break
		}
		path, size := pathAndSize(strings.TrimSpace(line))
		if path = strings.TrimSpace(path); path == "" {
			continue
		}
		entry := Recorded{Path: strings.ReplaceAll(path, `\`, "/"), Size: -1}
		if bytes, err := strconv.ParseInt(cmp.Or(strings.TrimSpace(size), "-1"), 10, 64); err == nil && bytes >= 0 {
			entry.Size = bytes
		}
		record = append(record, entry)
	}
	return record
}

// pathAndSize returns the first and the third field of a line.
func pathAndSize(line string) (path, size string) {
	if !strings.Contains(line, `"`) {
		path, line, _ = strings.Cut(line, ",")
		_, line, _ = strings.Cut(line, ",")
		size, _, _ = strings.Cut(line, ",")
		return path, size
	}
	reader := csv.NewReader(strings.NewReader(line))
	reader.LazyQuotes, reader.TrimLeadingSpace = true, true
	fields, _ := reader.Read()
	fields = append(fields, "", "", "")
	return fields[0], fields[2]
}

// claims returns the distributions whose RECORD lists a file. Only a package's own are read.
func (l *Layout) claims(s *site, path string, p *catalog.Package) (claims []claim) {
	relative, inside := l.host.Relative(s.dir, path)
	inside = inside && l.siteOf(path) == s
	name := "/" + l.host.Base(path)
	lists := func(entry Recorded) bool {
		if inside {
			return l.host.Equal(entry.Path, relative)
		}
		// "pip install --target" moves such files, and leaves their lines as they were.
		return strings.HasPrefix(entry.Path, "../") && strings.HasSuffix(entry.Path, name)
	}
	for _, d := range l.distributionsOf(s, p) {
		if p == nil && !l.mayHaveInstalled(d, inside) {
			continue
		}
		if at := slices.IndexFunc(l.Record(d), lists); at >= 0 {
			claims = append(claims, claim{d, d.record[at].Size})
		} else if len(d.record) == 0 && inside && p != nil && d.wouldFill(relative, p) {
			claims = append(claims, claim{d, -1})
		}
	}
	return claims
}

// wouldFill judges by the folder alone, for a wheel whose RECORD was dropped, as Bazel's are.
func (d *Distribution) wouldFill(relative string, p *catalog.Package) bool {
	switch cuda := pathCUDA(relative); {
	case strings.HasPrefix(relative, torchFolder):
		return false
	case cuda != 0:
		return d.Name() == p.WheelFor(cuda)
	}
	return d.CUDA() != 0 || p.Wheel13 == ""
}

// mayHaveInstalled spares reading every RECORD whole for a file outside the catalog. Installers
// sort the lines, so those that leave the site come first.
func (l *Layout) mayHaveInstalled(d *Distribution, inside bool) bool {
	if inside {
		return d.CUDA() != 0 || strings.HasPrefix(d.Name(), wheelNamespace)
	}
	return d.record != nil || strings.Contains(l.Metadata(d, "RECORD", 512), "..")
}

// claimsOn returns the wheels that say they installed a file. Several do after a collision.
func (l *Layout) claimsOn(path string, p *catalog.Package) []claim {
	s := l.siteOf(path)
	if s == nil {
		s = l.dataSiteOf(path, p)
	}
	if s == nil {
		return nil
	}
	return l.claims(s, path, p)
}
