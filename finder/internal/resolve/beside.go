package resolve

import (
	"cmp"

	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
)

// besideAnchor returns the file or folder that beside= stands for, or nil if that wasn't given.
func (r *Resolver) besideAnchor() (*inventory.Candidate, *model.Problem) {
	beside := r.settings.Beside
	if beside == "" {
		return nil, nil
	}
	if r.inv.Host.IsAbs(beside) {
		path := r.inv.Host.Clean(beside)
		if !r.inv.Host.Exists(path) {
			return nil, model.Fail(model.NotFound, model.Say("beside=%s does not exist", path))
		}
		return r.inv.Identify(path), nil
	}
	t, problem := r.inv.ParseTarget(model.Library, beside)
	if problem != nil {
		return nil, problem
	}
	if loaded := r.inv.Loaded.Matching(t); len(loaded) > 0 {
		return loaded[0], nil
	}
	return nil, model.Fail(model.NotFound, model.Say("beside=%q names a library that is not loaded", beside).Then("Load it first, or give its path."))
}

// besideMajor returns the major that beside= implies. Its number is zero if it implies none.
func (r *Resolver) besideMajor() (model.Major, *model.Problem) {
	anchor, problem := r.besideAnchor()
	if anchor == nil {
		return model.Major{}, problem
	}
	return model.Major{Number: cmp.Or(r.settings.BesideCUDA, anchor.CUDA), By: model.ByBeside, Subject: r.inv.Host.Base(anchor.Path)}, nil
}

// besideInstalls returns where beside= leads. The source is left open, to be that of the place where each result lies.
func (r *Resolver) besideInstalls() []*layout.Install {
	anchor, _ := r.besideAnchor() // ChooseMajor reports the problem.
	if anchor == nil {
		return nil
	}
	via := model.Labelled("beside=")
	first := layout.Folder("", via, anchor.Folder)
	if r.inv.Host.IsDir(anchor.Path) {
		first = r.inv.Order.RootInstall("", via, anchor.Path)
	}
	return append([]*layout.Install{first}, r.inv.Order.Around(anchor.Path, "", via)...)
}
