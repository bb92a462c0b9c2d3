package fix

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/report"
)

// Each attempt may download gigabytes, so there is a limit on them, and on the faults that may lie one behind another.
const mostAttempts, longestChain = 12, 4

// search takes each candidate that cures something, and goes on from there. It returns the last state that it reached.
func (f *fixer) search(from *state) (*state, error) {
	f.tried = map[string]bool{}
	for len(from.asked.Problems) > 0 {
		better, err := f.firstCure(from, from, from.asked.Candidates)
		if better == nil {
			return from, err
		}
		from = better
	}
	return from, nil
}

// firstCure tries some candidates on a state, and judges each against an earlier one. It returns nil if none cures.
func (f *fixer) firstCure(base, from *state, candidates []Candidate) (*state, error) {
	for _, c := range candidates {
		line := f.adviser.ScriptHere(c.Fix, c.Activate).Line
		if f.tried[from.folder+line] || len(f.tried) == mostAttempts || c.Activate != nil && !f.canActivate(&c) {
			continue
		}
		f.tried[from.folder+line] = true
		f.progress("\nTrying on a copy, which may download packages:\n    %s", line)
		if cured, err := f.attempt(base, from, c); cured != nil || err != nil {
			return cured, err
		}
	}
	return nil, nil
}

// canActivate takes activation out of a candidate where that can't be done, and reports whether anything is left.
func (f *fixer) canActivate(c *Candidate) bool {
	if !f.adviser.CanActivate() {
		c.Activate = nil
	}
	return c.Fix != nil || c.Activate != nil
}

// attempt tries one candidate, and follows the printed commands for what that uncovers. A copy that cures nothing goes.
func (f *fixer) attempt(base, from *state, c Candidate) (*state, error) {
	copied, err := f.do(Order{Kind: Copy, Words: []string{from.folder}})
	if err != nil {
		return nil, err
	}
	if copied.Failed {
		return nil, unchanged("The environment could not be copied: %s", copied.Text)
	}
	after := &state{folder: copied.Text, chain: append(slices.Clone(from.chain), c)}
	verdict, why, err := f.tryOn(base, after, c)
	if err != nil {
		return nil, err
	}
	if verdict == cures {
		f.progress("That works.")
		return after, nil
	}
	f.progress("%s", report.Warning(why))
	if verdict == uncovers && len(after.chain)-len(base.chain) < longestChain {
		printed := slices.DeleteFunc(slices.Clone(after.asked.Candidates), func(next Candidate) bool { return !next.IsPrinted })
		if cured, err := f.firstCure(base, after, printed); cured != nil || err != nil {
			return cured, err
		}
	}
	_, err = f.do(Order{Kind: Discard, Words: []string{after.folder}})
	return nil, err
}

// tryOn makes a change in a fresh copy, and fills in its checkups.
func (f *fixer) tryOn(base, after *state, c Candidate) (outcome, model.Reason, error) {
	failure, err := f.runScript(f.adviser.ScriptOnCopy(after.folder, c.Fix, c.Activate))
	if failure != nil || err != nil {
		return fails, failure, err
	}
	if after.asked, err = f.examine(Examine, after.folder); err != nil {
		return fails, nil, err
	}
	if after.whole = after.asked; f.request.IsNarrowed && after.asked != nil {
		if after.whole, err = f.examine(ExamineAll, after.folder); err != nil {
			return fails, nil, err
		}
	}
	if after.whole == nil {
		return fails, model.Say("The doctor could not examine the result"), nil
	}
	verdict, why := judge(base, after)
	return verdict, why, nil
}

// searchRun tries run and run --build on the problems that are left. It returns the first of them that cures one, or "".
func (f *fixer) searchRun(from *state) (string, error) {
	if len(from.asked.Problems) == 0 {
		return "", nil
	}
	var forPackage []string
	if names := from.asked.Problems[0].Packages; len(names) > 0 {
		forPackage = []string{"--for", names[0]}
	}
	for _, words := range [][]string{{"run"}, {"run", "--build"}} {
		words = slices.Concat(words, forPackage)
		line := "cudapathfinder " + strings.Join(words, " ")
		f.progress("\nTrying it under:\n    %s", line)
		under, err := f.examine(Examine, from.folder, words...)
		if err != nil {
			return "", err
		}
		if under == nil {
			continue // run has said why not.
		}
		verdict, why := judge(&state{asked: from.asked, whole: from.asked}, &state{asked: under, whole: under})
		if verdict == cures {
			return line, nil
		}
		f.progress("%s", report.Warning(why))
	}
	return "", nil
}
