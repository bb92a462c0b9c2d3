package report

import (
	"cmp"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/model"
)

// doubtTexts gives the reasons why a package is unverified, each in a few words.
func doubtTexts(doubts []model.Doubt) (texts []string) {
	phrases := [...]string{
		model.SeemsOptional:   "some binaries can't be loaded without %s, but seem optional",
		model.LoadedByOwnCode: "it gets %s only if its own code preloads that",
		model.TakesOwnMajor:   "its own preloader may take another major's %s",
		model.AvoidsTrouble:   "it may open %s, which a problem is about",
		model.TooOldForExtra:  "an extra asks for a newer %s",
		model.UnderExtra:      "it lacks %s, which only an extra asks for",
		model.OnlyNamed:       "it lacks %s, which it names but may never open",
		model.WouldImport:     "its import did not finish",
		model.WaitsForDriver:  "it links the driver's %s",
	}
	for guess, phrase := range phrases {
		var names []string
		for _, doubt := range doubts {
			if name := cmp.Or(doubt.Name, "some symbols"); doubt.Guess == model.Guess(guess) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		if names != nil {
			texts = append(texts, strings.Replace(phrase, "%s", fewText(names), 1))
		}
	}
	return texts
}

func fewText(names []string) string { return firstOf(names, 3) }

// firstOf is listText, but only counts the names past some number.
func firstOf(names []string, most int) string {
	if len(names) <= most {
		return listText(names)
	}
	return someOf(append([]string{strings.Join(names[:most], ", ")}, names[most:]...))
}

func unverifiedWords(r model.NotVerified) words {
	var lines, toActivate []string
	for _, p := range r.Packages {
		lines = append(lines, p.Name+": "+strings.Join(doubtTexts(p.Doubts), "; "))
		if slices.ContainsFunc(p.Doubts, func(d model.Doubt) bool { return d.Guess != model.SeemsOptional }) {
			toActivate = append(toActivate, p.Name)
		}
	}
	w := say("Not verified.\n%s", strings.Join(lines, ".\n"))
	if len(lines) == 1 {
		w = say("Not verified:%s", strings.TrimPrefix(lines[0], r.Packages[0].Name+":"))
	}
	if toActivate != nil {
		w.advice = `If a load fails for want of a preload, "cudapathfinder activate ` + toActivate[0] + `" makes one.`
	}
	return w
}
