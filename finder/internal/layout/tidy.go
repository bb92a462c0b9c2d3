package layout

import (
	"os"
	"strings"

	"cudapathfinder/finder/internal/model"
)

// rootsOf returns the paths in a variable's value. People set it in places that no shell reads, such
// as .env files and IDEs, and add to it as if it were PATH.
func (l *Layout) rootsOf(value string) (roots []string) {
	if whole := l.Tidy(value); l.exists(whole) {
		return []string{whole}
	}
	for entry := range strings.FieldsFuncSeq(unquote(value), l.separates) {
		if root := l.Tidy(entry); l.exists(root) {
			roots = append(roots, root)
			continue
		}
		for piece := range strings.SplitSeq(entry, ",") {
			roots = append(roots, l.Tidy(piece))
		}
	}
	return roots[:min(len(roots), model.MaxPathEntries)]
}

func (l *Layout) separates(r rune) bool {
	return r == ';' || r == '\n' || r == ':' && !l.host.Windows
}

// folderMeant returns the folder of a root that is a file, as in CUDA_HOME=$(which nvcc).
func (l *Layout) folderMeant(root string) string {
	if l.host.IsAbs(root) && l.host.IsFile(root) {
		return l.host.Dir(l.host.Real(root))
	}
	return root
}

// Tidy does for a path what its author expected a shell to do: it drops a comment, spaces and
// quotes, and expands "~" and variables. It stops as soon as the path exists.
func (l *Layout) Tidy(path string) string {
	for _, step := range []func(string) string{unquote, uncomment, l.expandVariables} {
		if !l.exists(path) {
			path = step(path)
		}
	}
	return l.host.Clean(path)
}

func (l *Layout) exists(path string) bool { return l.host.IsAbs(path) && l.host.Exists(path) }

func unquote(text string) string {
	text = strings.TrimSpace(text)
	if strings.Count(text, `"`) > 2 || strings.Count(text, "'") > 2 { // A list of quoted entries.
		return text
	}
	return strings.TrimSpace(strings.Trim(text, `"'“”‘’`))
}

func uncomment(text string) string {
	text, _, _ = strings.Cut(text, " # ")
	return unquote(text)
}

// expandVariables leaves an unset variable as it is, or "$TYPO/lib" would become "/lib".
func (l *Layout) expandVariables(path string) string {
	valueOr := func(name, otherwise string) string {
		if value := l.process.Getenv(name); value != "" && len(path)*len(value) <= model.MaxPathLength<<5 {
			return value
		}
		return otherwise
	}
	home := "HOME"
	if l.host.Windows {
		home = "USERPROFILE"
		pieces := strings.Split(path, "%")
		for i := 1; i < len(pieces)-1; i += 2 {
			pieces[i] = valueOr(pieces[i], "%"+pieces[i]+"%")
		}
		path = strings.Join(pieces, "")
	} else {
		path = os.Expand(strings.ReplaceAll(path, `\ `, " "), func(name string) string { return valueOr(name, "$"+name) })
	}
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || rest[0] == '/' || rest[0] == '\\') {
		return valueOr(home, "~") + rest
	}
	return path
}
