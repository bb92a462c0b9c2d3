package doctor

import (
	"slices"

	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
)

// tellDoubts makes remarks of the doubts that a user could act on. The rest only keep a package from being "ok".
func tellDoubts(found *findings, packages []examined) {
	var unverified model.NotVerified
	var doubted []examined
	isHurt := found.hurtPackages(func(f *finding) bool { return !f.Remark })
	for _, p := range packages {
		tellWithCure(found, p, model.TakesOwnMajor, "rival-copy")
		if len(p.Outcomes) > 0 { // With no binary, it may never load the library at all.
			tellWithCure(found, p, model.TooOldForExtra, "unmet-need")
		}
		mayNotLoad := slices.DeleteFunc(slices.Clone(p.Doubts), func(doubt model.Doubt) bool {
			return doubt.Binary == "" || doubt.Guess == model.WaitsForDriver
		})
		if len(mayNotLoad) > 0 && !isHurt[p.Package] {
			unverified.Packages, doubted = append(unverified.Packages, model.Doubted{Name: p.Package, Doubts: mayNotLoad}), append(doubted, p)
		}
	}
	if doubted != nil {
		f := found.remark("unverified", unverified)
		for _, p := range doubted {
			f.hurts(p)
		}
	}
}

// tellWithCure makes one remark of a package's doubts of one kind, with the command that would settle them.
func tellWithCure(found *findings, p examined, guess model.Guess, check string) {
	var problems []*model.Problem
	for _, doubt := range p.Doubts {
		if doubt.Guess == guess {
			problems = append(problems, doubt.Problem)
		}
	}
	if problems != nil {
		f := found.remark(check, model.UnmetNeeds{Problems: problems})
		f.remedy = needs.NewRemedy(found.session)
		f.hurts(p)
		f.remedy.Add(p.Survey, problems...)
	}
}
