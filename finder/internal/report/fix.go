package report

import (
	"fmt"
	"strings"

	"cudapathfinder/finder/internal/model"
)

// Changes renders a cure that worked on a copy: what it does to each package, and its command.
func Changes(changes []model.Change, command string, problemsLeft int) string {
	text := "This worked on a copy of the environment"
	if problemsLeft > 0 {
		text += ", though it leaves " + counted(problemsLeft, "problem")
	}
	text += ".\n"
	for _, c := range changes {
		switch {
		case c.Before == "":
			text += fmt.Sprintf("  add        %s %s\n", c.Name, c.After)
		case c.After == "":
			text += fmt.Sprintf("  remove     %s %s\n", c.Name, c.Before)
		case c.Before == c.After:
			text += fmt.Sprintf("  reinstall  %s %s\n", c.Name, c.After)
		default:
			text += fmt.Sprintf("  change     %s %s to %s\n", c.Name, c.Before, c.After)
		}
	}
	return Safe(text + "The command for that is:\n    " + command)
}

// WithoutFolders returns a text that is the same in any copy of an environment.
func WithoutFolders(text string, d *model.Diagnosis) string {
	return strings.ReplaceAll(Style{}.forPeople(d.Sites).short(text), d.Prefix+"/", "")
}
