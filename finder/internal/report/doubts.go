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
		model.SeemsOptional:       "some of its binaries can't be loaded, for want of %s, and it may not need them",
		model.LoadedByOwnCode:     "some of its binaries get %s only if its own code preloads that",
		model.LoadedByItsUsers:    "it gets %s only once another package has loaded that",
		model.ReachesItsOwnWay:    "it requires %s, and nothing shows how it finds that",
		model.SuitsItsFramework:   "it has no build for the CUDA major of %s",
		model.AvoidsTrouble:       "it may open %s, which a problem is about",
		model.TooOldForExtra:      "an extra asks for a newer %s",
		model.UnderExtra:          "it lacks %s, which only an extra asks for",
		model.OnlyNamed:           "it lacks %s, which it names but may never open",
		model.WouldImport:         "its import did not finish",
		model.SurvivesItsBinaries: "one of its binaries crashed or hung as it was loaded",
		model.EndsWell:            "Python did not end well after its import",
		model.IsRightlyIgnored:    "its problem %s is ignored",
		model.WaitsForDriver:      "it links the driver's %s",
	}
	for guess, phrase := range phrases {
		var names []string
		for _, doubt := range doubts {
			if name := cmp.Or(doubt.Name, "a symbol"); doubt.Guess == model.Guess(guess) && !slices.Contains(names, name) {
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
