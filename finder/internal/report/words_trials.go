package report

import (
	"cmp"
	"fmt"
	"strings"

	"cudapathfinder/finder/internal/model"
)

// TrialLine is ProgressLine for a trial. One with no package is the driver's.
func TrialLine(name string, done, all int) string {
	return fmt.Sprintf("\r%-*.*s", progressWidth, progressWidth, fmt.Sprintf("Trial %d of %d: %s", done+1, all, cmp.Or(printable(name), "the driver")))
}

func trialWords(reason model.Reason, _ model.Cure) words {
	switch r := reason.(type) {
	case model.ActiveEnvironment:
		return say("Examining %s, %s", r.Prefix, r.Which).
			then("--python chooses another.")
	case model.ImportFails:
		w := say("%s", importText(r.Seen))
		if r.MayFollow {
			w.advice = "This may follow from the problem above.\n"
		} else if r.Seen.Load != nil {
			w.advice = "The last load before that failed: " + loadText(*r.Seen.Load) + ".\n"
		}
		return w.then(w.advice + `To see all of it, run python -X faulthandler -c "import ` + r.Seen.Module + `".`)
	case model.LoadsFailed:
		return loadsFailedWords(r)
	case model.NotLoadedFirst:
		return say("%s needs %s, which %s has and nothing had loaded", r.NeededBy, r.Name, r.Holder).then("Import " + r.Holder + " first.")
	}
	return words{}
}

func loadsFailedWords(r model.LoadsFailed) words {
	const most = 10
	var lines []string
	for _, load := range r.Loads[:min(len(r.Loads), most)] {
		lines = append(lines, loadText(load))
	}
	if len(r.Loads) > most {
		lines = append(lines, fmt.Sprintf("And %d more", len(r.Loads)-most))
	}
	if r.IsSurvived {
		return say("These loads failed. Healthy programs try some that they can do without.\n%s", strings.Join(lines, ".\n"))
	}
	return say("%s", strings.Join(lines, ".\n"))
}

// seenText quotes the error that a trial met, or gives "".
func seenText(seen *model.Seen) string {
	switch {
	case seen == nil:
		return ""
	case seen.Module == "":
		return loadText(*seen.Load)
	}
	return importText(*seen)
}

// seenBeside is seenText, unless the finding's own words quote the error.
func seenBeside(finding model.Finding) string {
	switch finding.Reason.(type) {
	case model.ImportFails, model.LoadsFailed:
		return ""
	}
	return seenText(finding.Seen)
}

func importText(seen model.Seen) string {
	text := `"import ` + seen.Module + `" `
	if len(seen.Raised) == 0 {
		return text + endingText(seen.Status, seen.LastWords)
	}
	text += "raises " + excerpt(seen.Raised[0])
	if seen.RaisedAt != "" {
		text += " (at " + seen.RaisedAt + ")"
	}
	// An absent module at the root is, as a rule, one that the package tried first and did without.
	kind, cause, _ := strings.Cut(seen.Raised[len(seen.Raised)-1], ": ")
	if len(seen.Raised) > 1 && kind != "ModuleNotFoundError" && !strings.Contains(seen.Raised[0], strings.TrimSpace(cause)) {
		text += ", after " + excerpt(seen.Raised[len(seen.Raised)-1])
	}
	return text
}

func endingText(status int, lastWords string) string {
	text := "ends " + statusText(status)
	if lastWords != "" {
		text += ", after printing: " + excerpt(lastWords)
	}
	return text
}

func statusText(status int) string {
	signals := map[int]string{2: "SIGINT", 4: "SIGILL", 6: "SIGABRT", 7: "SIGBUS", 9: "SIGKILL, as when memory runs out", 11: "SIGSEGV", 15: "SIGTERM"}
	switch {
	case status > 0xffff || status < -0xffff: // One of Windows' exceptions.
		return fmt.Sprintf("with status 0x%X", uint32(status))
	case signals[-status] != "":
		return fmt.Sprintf("by signal %d (%s)", -status, signals[-status])
	case status < 0:
		return fmt.Sprintf("by signal %d", -status)
	}
	return fmt.Sprintf("with status %d", status)
}

// excerpt makes one short line of a package's own words.
func excerpt(text string) string {
	const most = 300
	text = strings.TrimRight(printable(withoutSecrets(strings.Join(strings.Fields(text), " "))), ".:")
	if letters := []rune(text); len(letters) > most {
		return string(letters[:most]) + " [...]"
	}
	return text
}

// loadText says who asked, for what, and why the loader gave up.
func loadText(load model.FailedLoad) string {
	text, link := load.Name+" can't be loaded", "as"
	if load.Asker != "" {
		text, link = load.Asker+" asked for "+load.Name, "but"
	}
	isOwn := load.NeededBy == "" || load.NeededBy == load.Name
	user := load.NeededBy
	if isOwn {
		user = "it"
	}
	switch {
	case load.Fault == model.NoFile && load.NeededBy == "":
		return text + ", which was not found"
	case load.Fault == model.NoFile:
		return fmt.Sprintf("%s, %s %s needs %s, which was not found", text, link, user, load.Library)
	case load.Fault == model.NoSymbol:
		return fmt.Sprintf("%s, %s %s uses %s, which nothing defines", text, link, user, load.Symbol)
	case load.Fault == model.NoVersion:
		return fmt.Sprintf("%s, %s %s needs version %s, which %s lacks", text, link, user, load.Version, load.Library)
	case load.Said != "":
		return text + ": " + excerpt(load.Said)
	}
	return text + ", " + link + " the loader refused " + cmp.Or(load.Library, "it")
}

// commandVerdict is the first line about a watched command that has no problem to be told.
func commandVerdict(command *model.WatchedCommand) string {
	const scope = "\nA child is not seen if it runs on another machine, as another user or with an emptied environment, or outlives the command."
	text := "The command ended " + statusText(command.Status) + ", and "
	switch {
	case !command.IsWatched:
		return text + "its loads could not be watched."
	case command.HasGaps:
		return text + "some of its loads went unseen."
	case command.FailedLoads > 0:
		return text + "no failed load that is known to matter was seen." + scope
	}
	return text + "no failed load was seen." + scope
}

func commandJSON(command *model.WatchedCommand) any {
	if command == nil {
		return nil
	}
	return object{"status", command.Status, "failed_loads", command.FailedLoads, "watched", command.IsWatched}
}
