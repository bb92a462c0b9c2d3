// Package report turns problems, traces and listings into text. It decides nothing.
package report

import (
	"fmt"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/model"
)

// Problem renders an error message: the cause, then the cure, then where the search went.
func Problem(problem *model.Problem, installer model.Installer) string {
	var b strings.Builder
	writeCauseAndCure(&b, problem, installer)
	if problem.Hunt != nil {
		fmt.Fprintf(&b, "\nLooked for %s in:\n", problem.Hunt.Want)
		const placesShown = 12
		writeLooks(&b, problem.Hunt.Looks, placesShown, problem.Cause)
	}
	return strings.TrimSuffix(b.String(), "\n")
}

func writeCauseAndCure(b *strings.Builder, problem *model.Problem, installer model.Installer) {
	b.WriteString(problem.Cause + ".\n")
	if commands := Commands(problem.Fixes, installer); len(commands) > 0 {
		heading := "To fix it, run:"
		if len(commands) > 1 {
			heading = "To fix it, run one of:"
		}
		b.WriteString(heading + "\n    " + strings.Join(commands, "\n    ") + "\n")
	}
	if problem.Advice != "" {
		b.WriteString(problem.Advice + "\n")
	}
}

// Commands renders fixes as shell commands, those of the installer in use first.
func Commands(fixes []model.Fix, installer model.Installer) []string {
	var pip, conda []string
	for _, fix := range fixes {
		if len(fix.Wheels) > 0 {
			pip = append(pip, pipCommand(fix, installer))
		}
		if len(fix.Conda) > 0 {
			conda = append(conda, condaCommand(fix))
		}
	}
	if installer == model.CondaTool {
		return slices.Concat(conda, pip)
	}
	return slices.Concat(pip, conda)
}

func pipCommand(fix model.Fix, installer model.Installer) string {
	words := []string{"pip", "install"}
	if installer == model.UV {
		words = slices.Insert(words, 0, "uv")
	}
	switch fix.Action {
	case model.Upgrade:
		words = append(words, "--upgrade")
	case model.Reinstall:
		words = append(words, "--force-reinstall", "--no-deps")
	case model.Uninstall:
		if words[len(words)-1] = "uninstall"; installer != model.UV {
			words = append(words, "-y")
		}
	case model.Install:
	}
	command := strings.Join(append(words, quoteRequirements(fix.Wheels)...), " ")
	if fix.Then != nil {
		command += " && " + pipCommand(*fix.Then, installer)
	}
	return command
}

func condaCommand(fix model.Fix) string {
	words := []string{"conda", "install", "-c", "conda-forge"}
	switch fix.Action {
	case model.Upgrade:
		return "conda update -c conda-forge " + quoteRequirements(fix.Conda)[0]
	case model.Reinstall:
		words = append(words, "--force-reinstall")
	case model.Install, model.Uninstall:
	}
	return strings.Join(append(words, quoteRequirements(fix.Conda)...), " ")
}

// quoteRequirements uses double quotes, which every shell takes, cmd.exe included. Names come from
// the disk, so a character that no requirement has, and that a shell might act on, is dropped.
func quoteRequirements(requirements []string) (words []string) {
	for _, requirement := range requirements {
		word := strings.Map(func(r rune) rune {
			if isPlain(r) || strings.ContainsRune("<>*[],", r) {
				return r
			}
			return -1
		}, requirement)
		if strings.ContainsAny(word, "<>*[],") {
			word = `"` + word + `"`
		}
		words = append(words, word)
	}
	return words
}

func isPlain(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("-_.=+", r)
}

// Refusal renders the loader's refusal of a file, after it had accepted those in kept.
func Refusal(path, words string, kept []string) string {
	message := fmt.Sprintf("The loader refused %s: %s\n", path, strings.TrimSpace(words))
	if len(kept) == 0 {
		return message + "Nothing was loaded."
	}
	return message + "A load can't be undone, so these stay loaded:\n    " + strings.Join(kept, "\n    ")
}
