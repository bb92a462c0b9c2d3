package doctor

import (
	"cmp"
	"reflect"
	"slices"

	"cudapathfinder/finder/internal/advice"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/session"
)

// findings holds each cause once, however many checks and packages meet it.
type findings struct {
	session *session.Session
	list    []*finding
	// blamed has, for each file that is at fault, the finding that tells why.
	blamed map[string]*finding
}

// finding gets its cure last, once all the packages that it hurts are known.
type finding struct {
	model.Finding
	remedy *needs.Remedy
	// triedCure, if a trial has set it, stands in place of the remedy's.
	triedCure *model.Cure
	// files are the blamed ones.
	files []string
}

func newFindings(s *session.Session) *findings {
	return &findings{session: s, blamed: map[string]*finding{}}
}

// add records a finding, or returns the earlier one with the same reason.
func (fs *findings) add(check string, isRemark bool, reason model.Reason) *finding {
	for _, f := range fs.list {
		if reflect.DeepEqual(f.Reason, reason) {
			f.Remark = f.Remark && isRemark
			return f
		}
	}
	f := &finding{Finding: model.Finding{Check: check, Remark: isRemark, Reason: reason}}
	f.remedy = needs.NewRemedy(fs.session, &model.Problem{Reason: reason})
	fs.list = append(fs.list, f)
	return f
}

func (fs *findings) problem(check string, reason model.Reason) *finding {
	return fs.add(check, false, reason)
}
func (fs *findings) remark(check string, reason model.Reason) *finding {
	return fs.add(check, true, reason)
}

// broken reports a copy that is not as its package had it.
func (fs *findings) broken(check string, reason model.Reason, c *inventory.Candidate) {
	broken := model.BrokenInstall{Reason: reason}
	if !managed(c.Source) {
		broken.Folder = c.Folder
	}
	fs.blame(fs.problem(check, broken), c.Path)
}

// blame makes a finding stand for all other trouble with some files.
func (fs *findings) blame(f *finding, paths ...string) {
	for _, path := range paths {
		if !fs.isBlamed(path) {
			fs.blamed[fs.key(path)], f.files = f, append(f.files, path)
		}
	}
}

// key lets a search and a run path, which reach a folder by different links, agree on a file.
func (fs *findings) key(path string) string {
	h := fs.session.Inventory.Host
	if !h.IsAbs(path) {
		return path
	}
	return h.Join(h.Real(h.Dir(path)), h.Base(path))
}

// about returns the finding that blames a file, or nil.
func (fs *findings) about(path string) *finding {
	if len(fs.blamed) == 0 {
		return nil
	}
	return fs.blamed[fs.key(path)]
}

func (fs *findings) isBlamed(path string) bool { return fs.about(path) != nil }

// blaming returns the finding about a file that would have answered a target, or nil.
func (fs *findings) blaming(t inventory.Target) *finding {
	h := fs.session.Inventory.Host
	for _, f := range fs.list {
		if slices.ContainsFunc(f.files, func(path string) bool { return t.MayBeIn(h.Base(path)) }) {
			return f
		}
	}
	return nil
}

// explaining returns the finding that already tells the cause of a problem, or nil.
func (fs *findings) explaining(problem *model.Problem) *finding {
	if problem.Variable != "" {
		at := slices.IndexFunc(fs.list, func(f *finding) bool {
			stale, ok := f.Reason.(model.StaleOverride)
			return ok && stale.Problem.Variable == problem.Variable
		})
		if at >= 0 {
			return fs.list[at]
		}
	}
	switch r := problem.Reason.(type) {
	case model.Damaged:
		return fs.about(r.Path)
	case model.NotShared:
		return fs.about(r.Path)
	case model.MissingSymbols:
		return cmp.Or(fs.about(r.NeededBy.Path), fs.about(r.Library.Path))
	case model.Missing:
		if f := fs.pairWith(r.Nearest); f != nil {
			return f
		}
		if t, isLibrary := fs.session.Inventory.LookUp(model.Library, r.Target.Name); isLibrary && r.Target.Kind == model.Library {
			return cmp.Or(fs.about(r.NeededBy), fs.blaming(t))
		}
	}
	return nil
}

// pairWith returns the finding about a library that lacks another's symbols, if a problem says that it is too old.
func (fs *findings) pairWith(problem *model.Problem) *finding {
	if problem == nil {
		return nil
	}
	tooOld, isTooOld := problem.Reason.(model.TooOld)
	for _, f := range fs.list {
		pair, _ := f.Reason.(model.UnfitPair)
		if symbols, ok := pair.Reason.(model.MissingSymbols); ok && isTooOld && fs.key(symbols.Library.Path) == fs.key(tooOld.File.Path) {
			return f
		}
	}
	return nil
}

// hurts adds a package to those that a finding names, and that its cure must serve.
func (f *finding) hurts(p examined) {
	if !slices.Contains(f.Packages, p.Package) {
		f.Packages = append(f.Packages, p.Package)
		f.remedy.Serve(p.Survey)
	}
}

// hurtPackages returns the names of the packages that some kinds of finding hurt.
func (fs *findings) hurtPackages(counts func(*finding) bool) map[string]bool {
	isHurt := map[string]bool{}
	for _, f := range fs.list {
		for _, name := range f.Packages {
			isHurt[name] = isHurt[name] || counts(f)
		}
	}
	return isHurt
}

// merge takes away a finding that only follows from another, which keeps the error that was seen.
func (fs *findings) merge(f, into *finding) {
	fs.list = slices.DeleteFunc(fs.list, func(each *finding) bool { return each == f })
	into.see(f.Seen)
	for _, name := range f.Packages {
		if !slices.Contains(into.Packages, name) {
			into.Packages = append(into.Packages, name)
		}
	}
	for _, path := range f.files {
		fs.blamed[fs.key(path)], into.files = into, append(into.files, path)
	}
}

// see keeps the first error that was met, but prefers a failed import to a load that a package hid.
func (f *finding) see(seen *model.Seen) {
	if seen != nil && (f.Seen == nil || f.Seen.Module == "" && seen.Module != "") {
		f.Seen = seen
	}
}

// cureForAll returns one cure for all the problems that have a command.
func (fs *findings) cureForAll() model.Cure {
	var troubles []advice.Trouble
	for _, f := range fs.list {
		if !f.Remark && len(f.Cure.Commands) > 0 {
			troubles = append(troubles, f.remedy.Trouble())
		}
	}
	return fs.session.Adviser.Cure(troubles...)
}

// withCures returns the problems, and then the remarks.
func (fs *findings) withCures() []model.Finding {
	var problems, remarks []model.Finding
	for _, f := range fs.list {
		if f.Cure = f.remedy.Cure(); f.triedCure != nil {
			f.Cure = *f.triedCure
		}
		if f.Remark {
			remarks = append(remarks, f.Finding)
		} else {
			problems = append(problems, f.Finding)
		}
	}
	return append(problems, remarks...)
}

// checkUnusable reports whatever list calls unusable, unless a finding has told why. A driver that has
// only stubs is no driver, which is told too.
func checkUnusable(found *findings, components []model.Component) {
	for _, c := range components {
		isTold := func(other model.Other) bool { return found.isBlamed(other.Path) }
		if c.Problem == nil || c.Problem.Asked.Driver || found.explaining(c.Problem) != nil || slices.ContainsFunc(c.Others, isTold) {
			continue
		}
		// A toolkit holds other CPUs' files and stubs, which are all that it has of some components.
		isReal := func(other model.Other) bool { return other.Flaw == nil || managed(other.Source) }
		f := found.add("unusable", !slices.ContainsFunc(c.Others, isReal), model.Unusable{Name: c.Name, Problem: c.Problem})
		f.remedy = needs.NewRemedy(found.session, c.Problem)
		for _, other := range c.Others {
			found.blame(f, other.Path)
		}
	}
}
