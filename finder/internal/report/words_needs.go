package report

import (
	"fmt"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/model"
)

func packageWords(reason model.Reason, cure model.Cure) words {
	switch r := reason.(type) {
	case model.UnmetNeeds:
		return unmetWords(r.Problems, cure)
	case model.Unreached:
		if r.Instead != nil {
			return say("%s, and the loader takes that copy in place of %s", Cause(r.Instead), r.Path)
		}
		return say("%s needs %s, and the loader doesn't look where that is installed (%s)", r.NeededBy, r.Name, r.Path)
	case model.RivalCopy:
		return say("Its own preloader takes %s, which is for CUDA %d, not %d", r.Path, r.Has, r.Want)
	}
	return words{}
}

// unmetWords has one sentence each for all that is absent, out of the loader's reach, and too old.
// Every other problem gets its own.
func unmetWords(problems []*model.Problem, cure model.Cure) words {
	var absent, foreign, neededBy, unreached, old, causes, advice []string
	add := func(list *[]string, text string) {
		if text != "" && !slices.Contains(*list, text) {
			*list = append(*list, text)
		}
	}
	hasFileName := map[string]bool{}
	for _, problem := range problems {
		if missing, _ := problem.Reason.(model.Missing); missing.Target.FileName != "" {
			hasFileName[missing.Target.Component] = true
		}
	}
	for _, problem := range problems {
		missing, isMissing := problem.Reason.(model.Missing)
		miss, isUnreached := problem.Reason.(model.Unreached)
		switch {
		case isMissing && missing.Nearest == nil && missing.Beside == "" && missing.Target.Component != "":
			if missing.Target.FileName != "" || !hasFileName[missing.Target.Component] {
				add(&absent, Target(missing.Target))
			}
		case isMissing && missing.Nearest == nil && missing.Beside == "" && missing.NeededBy != "":
			add(&foreign, missing.Target.Name)
			add(&neededBy, missing.NeededBy)
		case isMissing && missing.Nearest != nil && missing.Target.Minimum != "":
			add(&old, tooOldText(missing))
		case isUnreached && miss.Instead == nil:
			add(&unreached, miss.Name)
		default:
			add(&causes, Cause(problem.Reason))
		}
		if problem.Variable != "" {
			add(&advice, Advice(problem))
		} else if cure.Obstacle == nil || !isMissing {
			add(&advice, wordsFor(problem.Reason, cure).advice)
		}
	}
	if len(foreign) > 0 {
		causes = slices.Insert(causes, 0, lackingWords(neededBy, foreign).cause)
	}
	if len(old) > 0 {
		causes = slices.Insert(causes, 0, withVerb(old, "is", "are")+" too old")
	}
	if len(unreached) > 0 {
		causes = slices.Insert(causes, 0, withVerb(unreached, "is", "are")+" installed where the loader doesn't look")
	}
	if len(absent) > 0 {
		causes = slices.Insert(causes, 0, withVerb(absent, "was", "were")+" not found")
	}
	return words{strings.Join(causes, ".\n"), strings.Join(advice, "\n")}
}

func lackingWords(neededBy, names []string) words {
	needs, was := "needs", "was"
	if len(neededBy) > 1 {
		needs = "need"
	}
	if len(names) > 1 {
		was = "were"
	}
	return say("%s %s %s, which %s not found", someOf(neededBy), needs, fewText(names), was)
}

// tooOldText gives a text such as "cudnn 9.1.0.70 (9.8 is required)".
func tooOldText(missing model.Missing) string {
	tooOld, _ := missing.Nearest.Reason.(model.TooOld)
	name := strings.TrimSpace(missing.Target.Component + " " + string(tooOld.File.Version))
	return name + " (" + string(missing.Target.Minimum) + " is required)"
}

// briefCureAdvice tells only the first conflict of versions. A framework pins a dozen wheels, and one
// way out serves for them all.
func briefCureAdvice(cure model.Cure) string {
	var kept []model.Reason
	conflicts := 0
	for _, obstacle := range cure.Obstacles() {
		_, isConflict := obstacle.(model.VersionConflict)
		if isConflict {
			conflicts++
		}
		if !isConflict || conflicts == 1 {
			kept = append(kept, obstacle)
		}
	}
	if conflicts < 3 {
		return CureAdvice(cure)
	}
	cure.Obstacle = model.Obstacles{Each: kept}
	return fmt.Sprintf("%s\nThere are conflicts over %d more wheels.", CureAdvice(cure), conflicts-1)
}

func withVerb(names []string, singular, plural string) string {
	if len(names) == 1 {
		return names[0] + " " + singular
	}
	return listText(names) + " " + plural
}
