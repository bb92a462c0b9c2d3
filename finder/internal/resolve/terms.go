package resolve

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
)

// terms are what holds for every goal of one request.
type terms struct {
	*Session
	// fixed is the request's major, or zero if the solver is to choose one. fixedBy says who fixed it.
	fixed   int
	fixedBy string
	partial bool
	// beside is searched before all else.
	beside []*layout.Install
	trace  *model.Trace
	hunts  map[huntKey]*hunt
	tries  int
}

func (s *Session) newTerms(trace *model.Trace) *terms {
	return &terms{Session: s, trace: trace, hunts: map[huntKey]*hunt{}}
}

func (s *Session) termsOf(request model.Request, units []unit, trace *model.Trace) (*terms, *model.Problem) {
	t := s.newTerms(trace)
	t.partial = request.Partial
	problem := t.imply(s.major, fmt.Sprintf("cuda=%d", s.major))
	for _, g := range slices.Concat(units...) {
		by := g.label
		if g.needer != nil {
			by = s.Host.Base(g.needer.Path) + ", which links " + g.label + ","
		}
		problem = cmp.Or(problem, t.imply(g.id.CUDA(), by))
	}
	if problem = cmp.Or(problem, t.readBeside()); problem != nil {
		return nil, problem
	}
	if t.fixed == 0 && s.defaultMajor != 0 {
		t.fixed, t.fixedBy = s.defaultMajor, MajorVariable
	}
	// What is compiled for this process must be of the major that it runs.
	if kind := cmp.Or(request.Kind, model.Library); t.fixed == 0 && kind != model.Library && kind != model.Tool {
		if first := s.FirstLoaded(); first != nil {
			t.fixed, t.fixedBy = first.CUDA, "the loaded "+first.Name
		}
	}
	if t.fixed != 0 {
		t.note("CUDA %d, set by %s", t.fixed, strings.TrimSuffix(t.fixedBy, ","))
	}
	return t, nil
}

func (t *terms) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(t.trace.Notes, note) {
		t.trace.Notes = append(t.trace.Notes, note)
	}
}

func (t *terms) imply(major int, by string) *model.Problem {
	switch {
	case major == 0 || major == t.fixed:
	case t.fixed == 0:
		t.fixed, t.fixedBy = major, by
	default:
		problem := model.Problemf(model.Conflict, "%s means CUDA %d, but %s means CUDA %d", t.fixedBy, t.fixed, by, major)
		problem.Advice = "One call serves one CUDA major."
		return problem
	}
	return nil
}

func (t *terms) readBeside() *model.Problem {
	if t.search.Beside == "" {
		return nil
	}
	anchor, problem := t.besideAnchor(t.search.Beside)
	if problem != nil {
		return problem
	}
	const via = "beside="
	// The source is left open, to be that of the place where each result lies.
	if t.Host.IsDir(anchor.Path) {
		t.beside = []*layout.Install{t.Layout.RootInstall("", via, anchor.Path)}
	} else {
		t.beside = []*layout.Install{layout.Folder("", via, anchor.Folder)}
	}
	t.beside = append(t.beside, t.Layout.Around(anchor.Path, "", via)...)
	return t.imply(cmp.Or(t.search.BesideCUDA, anchor.CUDA), via+t.Host.Base(anchor.Path))
}

// besideAnchor returns the file or folder that beside= stands for.
func (s *Session) besideAnchor(beside string) (*Copy, *model.Problem) {
	if s.Host.IsAbs(beside) {
		path := s.Host.Clean(beside)
		if !s.Host.Exists(path) {
			return nil, model.Problemf(model.NotFound, "beside=%s does not exist", path)
		}
		return s.Inspect(path), nil
	}
	t, problem := s.targetNamed(model.Library, beside)
	if problem != nil {
		return nil, problem
	}
	if loaded := s.loadedCopies(t); len(loaded) > 0 {
		return loaded[0], nil
	}
	problem = model.Problemf(model.NotFound, "beside=%q names a library that is not loaded", beside)
	problem.Advice = "Load it first, or give its path."
	return nil, problem
}
