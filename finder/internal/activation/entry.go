package activation

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/ldso"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/session"
	"cudapathfinder/finder/internal/version"
)

// Entry is one activated package. It holds names and never a library's path, so each import makes a
// search of its own.
type Entry struct {
	Package string
	Modules []string
	Options model.Options

	// The rest remembers a survey, which is slow as it reads whole binaries. It is valid while stamp matches.
	major              string
	always, withDriver needs.Load
	sources            []string
	// optional are the libraries that the package seems able to do without.
	optional []string
	stamp    string
}

func newEntry(s *session.Session, survey *needs.Survey) *Entry {
	options := s.Resolver.Settings().Options
	e := &Entry{Package: survey.Package, Modules: survey.Subject.Modules, sources: survey.Sources()}
	e.Options = model.Options{CUDA: options.CUDA, Prefer: options.Prefer, Roots: options.Roots}
	e.always, e.withDriver = survey.Loads()
	for _, need := range survey.Libraries {
		if need.Optional {
			e.optional = append(e.optional, need.Name)
		}
	}
	e.stamp = stampOf(s.Inventory.Host, e.sources)
	if survey.Major != 0 {
		e.major = strconv.Itoa(survey.Major)
	}
	return e
}

// stampOf changes when a package is upgraded. It keeps whole seconds, as container images do.
func stampOf(h *host.Host, paths []string) string {
	hash := fnv.New64a()
	for _, path := range paths {
		info, _ := h.Stat(path)
		_, _ = fmt.Fprintln(hash, info.Size, info.Modified/1e9) // A hash takes anything.
	}
	return fmt.Sprintf("%016x", hash.Sum64())
}

// Plan plans the load for an entry, as its package is imported. The entry's options replace the call's.
func Plan(call session.Call, format, text string) (*model.Plan, *model.Problem) {
	e, problem := ParseEntry(format, text)
	if problem != nil {
		return nil, problem
	}
	call.Options = e.Options
	return session.Run(call, e.plan)
}

// Rehearse returns the libraries that a package's import would preload, if the package were activated.
func Rehearse(s *session.Session, name string) (paths []string) {
	survey, problem := needs.Of(s, name, "")
	if problem != nil {
		return nil
	}
	own := *s // A plan changes its session's resolver.
	plan, _ := newEntry(s, survey).plan(&own)
	for i := 0; plan != nil && i < len(plan.Steps); i++ {
		paths = append(paths, cmp.Or(plan.Steps[i].Path, plan.Steps[i].Name))
	}
	return paths
}

func (e *Entry) plan(s *session.Session) (*model.Plan, *model.Problem) {
	if stampOf(s.Inventory.Host, e.sources) != e.stamp {
		survey, problem := needs.Of(s, e.Package, "")
		if problem != nil && problem.Failure == model.NotFound { // It has been uninstalled.
			return &model.Plan{}, nil
		}
		if problem != nil {
			return nil, problem
		}
		e = newEntry(s, survey)
	}
	request := model.Request{Binaries: e.always.Binaries, Names: e.always.Names, Load: true, Optional: true}
	if s.Inventory.Driver().Path != "" {
		request.Binaries, request.Names = slices.Concat(request.Binaries, e.withDriver.Binaries), slices.Concat(request.Names, e.withDriver.Names)
	}
	if isUnreached(s.Inventory) {
		request.Names = append([]string{"cuda"}, request.Names...)
	}
	if major := catalog.MajorOf(version.Version(e.major)); major != 0 {
		s = s.WithMajor(major)
	}
	s.Resolver = s.Resolver.WithLastWord(model.CallersImport)
	plan, problem := s.Plan(request)
	if problem != nil {
		return nil, problem
	}
	warnings := e.absenceWarnings(plan)
	// An entry need not list what is optional, so one that lists nothing is no ground for a warning.
	if len(warnings) > 0 && len(e.optional) == 0 {
		if survey, problem := needs.Of(s, e.Package, ""); problem == nil {
			warnings = newEntry(s, survey).absenceWarnings(plan)
		}
	}
	plan.Warnings = append(plan.Warnings, warnings...)
	return plan, nil
}

// absenceWarnings tells of each binary that got none of its libraries, because one that the package needs is absent.
func (e *Entry) absenceWarnings(plan *model.Plan) (warnings []model.Warning) {
	isNeeded := func(name string) bool { return !slices.Contains(e.optional, name) }
	for _, problem := range plan.PassedOver {
		warning := model.NotPreloaded{Problem: problem}
		isTold := slices.ContainsFunc(plan.Warnings, func(told model.Warning) bool {
			other, ok := told.(model.NotPreloaded)
			return ok && other == warning
		})
		if problem.Binary != "" && !isTold && slices.ContainsFunc(problem.Missing(), isNeeded) {
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

// isUnreached reports whether there is a driver that the loader misses, as on GKE. CUDA's runtime opens
// the driver by name, even for a package that shows no sign of it.
func isUnreached(inv *inventory.Inventory) bool {
	driver := inv.DriverLibrary("cuda")
	return driver != nil && inv.Loader.Find(driver.Name, ldso.RunPath{}) == ""
}

// field ties a key to the one value or the several that it stands for.
type field struct {
	key  string
	one  *string
	many *[]string
}

func (e *Entry) fields() []field {
	return []field{
		{key: "package", one: &e.Package}, {key: "module", many: &e.Modules},
		{key: "cuda", one: &e.Options.CUDA}, {key: "prefer", one: &e.Options.Prefer}, {key: "root", many: &e.Options.Roots},
		{key: "major", one: &e.major}, {key: "binary", many: &e.always.Binaries}, {key: "name", many: &e.always.Names},
		{key: "driver-binary", many: &e.withDriver.Binaries}, {key: "driver-name", many: &e.withDriver.Names},
		{key: "optional", many: &e.optional}, {key: "source", many: &e.sources}, {key: "stamp", one: &e.stamp},
	}
}

// String writes KEY=VALUE words. They hold no character that means anything to Python or a line reader.
func (e *Entry) String() string {
	var words []string
	for _, f := range e.fields() {
		if f.many != nil {
			for _, value := range *f.many {
				words = append(words, f.key+"="+escape(value))
			}
		} else if *f.one != "" {
			words = append(words, f.key+"="+escape(*f.one))
		}
	}
	return strings.Join(words, " ")
}

// ParseEntry reads an entry of one format. It passes over keys that it doesn't know.
func ParseEntry(format, text string) (*Entry, *model.Problem) {
	if format != Format {
		return nil, unusable(model.Say("the activation file is of format %.10q, which a later cudapathfinder wrote", format))
	}
	e := &Entry{}
	fields := e.fields()
	for word := range strings.FieldsSeq(text) {
		key, escaped, _ := strings.Cut(word, "=")
		value, ok := unescape(escaped)
		switch at := slices.IndexFunc(fields, func(f field) bool { return f.key == key }); {
		case !ok:
			return nil, damaged()
		case at >= 0 && fields[at].many != nil:
			*fields[at].many = append(*fields[at].many, value)
		case at >= 0:
			*fields[at].one = value
		}
	}
	if e.Package == "" {
		return nil, damaged()
	}
	return e, nil
}

func damaged() *model.Problem { return unusable(model.Say("the activation file is damaged")) }

func unusable(why model.Words) *model.Problem {
	return model.Fail(model.Unwritable, why.Then(`Run "cudapathfinder deactivate", and then activate again.`))
}

// escape writes every byte but the plainest as %XX.
func escape(text string) string {
	var b strings.Builder
	for _, c := range []byte(text) {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.IndexByte("/._-", c) >= 0 {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, "%%%02X", c)
		}
	}
	return b.String()
}

func unescape(text string) (string, bool) {
	pieces := strings.Split(text, "%")
	value := []byte(pieces[0])
	for _, piece := range pieces[1:] {
		c, err := strconv.ParseUint(piece[:min(2, len(piece))], 16, 8)
		if err != nil || len(piece) < 2 {
			return "", false
		}
		value = append(append(value, byte(c)), piece[2:]...)
	}
	return string(value), true
}
