package rules

import (
	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/model"
)

// These rules tell the doubts that a user could act on. The rest only keep a package from being "ok".
var doubtRules = []Rule{
	{"unverified", Unexplained, binariesThatMayNeedAPreload},
	{"unmet-need", Unexplained, librariesTooOldForAnExtra},
}

// binariesThatMayNeedAPreload finds GPU code that loads only after a call of the user's, as onnxruntime's does after
// preload_dlls(). Activating the package would settle that. A dependency is left to the packages that use it.
func binariesThatMayNeedAPreload(fs *facts.Facts) (found []Finding) {
	for _, p := range fs.Packages {
		var names model.Few
		f := Finding{IsRemark: true}.about(loadingOf(p)).affects(p)
		for _, doubt := range p.Doubts {
			isCUDAs := doubt.Problem != nil && p.Need(doubt.Name) != nil && model.IsOutOfReach(doubt.Problem.Reason)
			isAtStake := doubt.Guess == model.LoadedByOwnCode && doubt.Binary != "" || doubt.Guess == model.ReachesItsOwnWay
			if isAtStake && isCUDAs && len(p.Subject.Modules) > 0 {
				names, f.ToCure = append(names, doubt.Name), append(f.ToCure, Lack{p, doubt.Problem})
			}
		}
		if names != nil && fs.IsChosen(p) {
			f.Reason = model.Say("Its binaries get %s only if something has preloaded that", names)
			found = append(found, f)
		}
	}
	return found
}

// librariesTooOldForAnExtra finds cuDNN 9.1 beside a jax-cuda12-plugin whose extra with-cuda asks for 9.8.
func librariesTooOldForAnExtra(fs *facts.Facts) (found []Finding) {
	for _, p := range fs.Packages {
		for _, doubt := range p.Doubts {
			if doubt.Guess == model.TooOldForExtra && len(p.Outcomes) > 0 { // With no binary, it may never load the library at all.
				f := remark(model.UnmetNeeds{Problems: []*model.Problem{doubt.Problem}}).affects(p)
				f.ToCure, f.Kin = []Lack{{p, doubt.Problem}}, []Subject{loadingOf(p)}
				found = append(found, f)
			}
		}
	}
	return found
}
