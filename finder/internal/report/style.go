package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"cudapathfinder/finder/internal/model"
)

// Style is how the command line shows its results. Each method returns all that is to be printed.
type Style struct {
	JSON, Colour bool
	// Columns is the terminal's width, or zero if there is none.
	Columns int
	// All gives each package of the doctor's report a row, and adds the table of components.
	All bool
	// sites are left out of the paths that lie in them.
	sites []string
	// omitsCommands is for findings that share one, which follows them.
	omitsCommands bool
}

// forPeople returns the style of a report that shortens paths, and fits a page even with no terminal.
func (s Style) forPeople(sites []string) Style {
	s.Columns, s.sites = cmp.Or(s.Columns, defaultWidth), slices.SortedFunc(slices.Values(sites), func(a, b string) int { return len(b) - len(a) })
	return s
}

// short leaves site-packages out of the paths in a text.
func (s Style) short(text string) string {
	for _, site := range s.sites {
		if len(site) > len(`C:\`) {
			text = strings.ReplaceAll(strings.ReplaceAll(text, site+"/", ""), site+`\`, "")
		}
	}
	return text
}

// Coloured reports whether a process that prints to a terminal should use colour.
func Coloured(process *model.Process) bool {
	// The old Windows console shows the codes as text. Its successors each set one of these.
	capable := !process.Windows() || process.Getenv("WT_SESSION")+process.Getenv("TERM")+process.Getenv("TERM_PROGRAM") != ""
	return capable && process.Getenv("NO_COLOR") == "" && process.Getenv("TERM") != "dumb"
}

// colour is the parameter of an ANSI escape code.
type colour string

const plain, bold, dim, red, green, yellow colour = "", "1", "2", "31", "32", "33"

func (s Style) paint(c colour, text string) string {
	if !s.Colour || c == plain {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

type row struct {
	colour colour
	cells  []string
}

// table aligns rows. The last cell of a row may be of any length, even where the row is short.
func (s Style) table(rows []row) string {
	var widths []int
	for _, r := range rows {
		for i, cell := range r.cells[:len(r.cells)-1] {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], utf8.RuneCountInString(printable(cell)))
		}
	}
	var b strings.Builder
	for _, r := range rows {
		line := ""
		for i, cell := range r.cells {
			if line += printable(cell); i < len(r.cells)-1 {
				line += strings.Repeat(" ", widths[i]-utf8.RuneCountInString(printable(cell))+2)
			}
		}
		b.WriteString(s.paint(r.colour, line) + "\n")
	}
	return b.String()
}

// fittedTable is table with short paths. A last cell that is still too long loses its middle.
func (s Style) fittedTable(rows []row) string {
	const ellipsis, fewestKept = "...", 24
	for _, r := range rows {
		r.cells[len(r.cells)-1] = s.short(r.cells[len(r.cells)-1])
	}
	lines := strings.Split(Style{}.table(rows), "\n")
	for i, r := range rows {
		last := []rune(r.cells[len(r.cells)-1])
		excess := utf8.RuneCountInString(lines[i]) - s.Columns
		if kept := max(len(last)-excess-len(ellipsis), fewestKept); s.Columns > 0 && excess > 0 && kept+len(ellipsis) < len(last) {
			r.cells[len(r.cells)-1] = string(last[:kept/3]) + ellipsis + string(last[len(last)-(kept-kept/3):])
		}
	}
	return s.table(rows)
}

const defaultWidth = 100

// wrap fits a text to the columns, with each line after the first indented. A line that the text itself
// indents, and words in double quotes, may be commands, and so stay whole.
func (s Style) wrap(text, indent string) string {
	var b strings.Builder
	for i, paragraph := range strings.Split(text, "\n") {
		start := ""
		if i > 0 {
			start = indent
		}
		words := unbreakable(printable(paragraph), i > 0 && strings.HasPrefix(paragraph, " "))
		b.WriteString(fill(start, indent, words, s.Columns))
	}
	return b.String()
}

// fill breaks words into lines of a width, where 0 is no limit. The first line begins with start, and the
// others with indent.
func fill(start, indent string, words []string, width int) string {
	var b strings.Builder
	line := start
	for i, word := range words {
		switch {
		case i == 0:
			line += word
		case width > 0 && utf8.RuneCountInString(line+" "+word) > width && strings.TrimSpace(line) != "":
			b.WriteString(line + "\n")
			line = indent + word
		default:
			line += " " + word
		}
	}
	return b.String() + line + "\n"
}

func unbreakable(text string, isWhole bool) (pieces []string) {
	for word := range strings.SplitSeq(text, " ") {
		if last := len(pieces) - 1; last >= 0 && (isWhole || strings.Count(pieces[last], `"`)%2 == 1) {
			pieces[last] += " " + word
		} else {
			pieces = append(pieces, word)
		}
	}
	return pieces
}

// progressWidth is that of a progress line, which any terminal has room for.
const progressWidth = 60

// ProgressLine replaces the terminal's current line with one that tells how far the work has come.
func ProgressLine(name string, done, all int) string {
	return fmt.Sprintf("\r%-*.*s", progressWidth, progressWidth, fmt.Sprintf("Reading package %d of %d: %s", done+1, all, printable(name)))
}

// ProgressEnd clears that line, without the escape codes that an old console would print.
func ProgressEnd() string { return "\r" + strings.Repeat(" ", progressWidth) + "\r" }

// Warnings renders warnings for the command line, whose option for the major is not Python's.
func (Style) Warnings(warnings []model.Warning) []string {
	texts := Warnings(warnings)
	for i, warning := range warnings {
		if guess, ok := warning.(model.GuessedMajor); ok {
			texts[i] = guessWords(guess, "--cuda ").String()
		}
	}
	return texts
}

// Error renders a failure for standard output, which has none unless it is JSON.
func (s Style) Error(failure model.Failure, message string) string {
	if !s.JSON {
		return ""
	}
	return document("error", object{"kind", string(failure), "message", message})
}

// Complaint renders an error's or a warning's text for standard error.
func Complaint(text string, isWarning bool) string {
	if isWarning {
		text = "warning: " + text
	}
	return "cudapathfinder: " + text + "\n"
}
