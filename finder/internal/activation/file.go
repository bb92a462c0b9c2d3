package activation

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"cudapathfinder/finder/internal/atomicfs"
	"cudapathfinder/finder/internal/model"
)

// Format is the version of the file and of its entries.
const Format = "1"

const (
	fileName = "cudapathfinder-activate.pth"
	// signature starts the file in every format.
	signature   = "# cudapathfinder activation, format "
	entryPrefix = "# entry "
	hookPrefix  = "# hook "
	maxFile     = 16 << 20
)

// hook is the one line that Python runs as it starts, and so is kept short. It adds a finder that finds
// nothing, but runs onImport whenever it is asked for one of the modules.
const hook = `import sys; sys.meta_path.insert(0, type("CudapathfinderHook", (), {"find_spec": ` +
	`lambda self, name, *_, todo={%s}, **__: exec(%s, {"entry": todo[name], "hook": self}) if name in todo else None})())`

// onImport must do no harm once cudapathfinder is uninstalled. It releases the import lock, which Python
// holds around a finder, because importing under that lock could deadlock with another thread.
const onImport = `import _imp
try: _imp.release_lock(); held = True
except RuntimeError: held = False
try: __import__('cudapathfinder._activation')._activation.preload(` + Format + `, entry, hook)
except Exception: pass
finally: held and _imp.acquire_lock()`

// render writes the file. It is ASCII, since Python reads it in the locale's encoding. With a .start file
// the hook is a comment, for the start module to run: Python warns of import lines from 3.20.
func render(entries []*Entry, withStartFile bool) string {
	text := signature + Format + "\n# To undo it, run \"cudapathfinder deactivate\" or delete this file.\n"
	var todo []string
	for _, e := range entries {
		text += entryPrefix + e.String() + "\n"
		for _, module := range e.Modules {
			todo = append(todo, pythonString(module)+": "+pythonString(e.String()))
		}
	}
	if withStartFile {
		text += hookPrefix
	}
	return text + fmt.Sprintf(hook, strings.Join(todo, ", "), pythonString(onImport)) + "\n"
}

// pythonString quotes a text. Go's escapes are Python's too, but for bytes that aren't UTF-8.
func pythonString(text string) string {
	var b strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if quoted := strconv.QuoteToASCII(text[:size]); r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&b, `\udc%02x`, text[0])
		} else {
			b.WriteString(quoted[1 : len(quoted)-1])
		}
		text = text[size:]
	}
	return `"` + b.String() + `"`
}

// read returns the text of one of our files, or "" if it is absent or empty. A file that doesn't start
// with its signature is a stranger's, and an error.
func read(path, signature string) (string, *model.Problem) {
	node, err := atomicfs.Look(path)
	var text string
	if node.Exists {
		text, err = atomicfs.ReadFile(path, maxFile)
	}
	switch {
	case err != nil:
		return "", model.Fail(model.Unwritable, model.Unreadable{Path: path, Err: err})
	case text != "" && !strings.HasPrefix(text, signature):
		return "", model.Fail(model.Unwritable, model.InTheWay{Path: path, Store: model.ActivationFile})
	}
	return text, nil
}

func parse(text string) (entries []*Entry, _ *model.Problem) {
	format, rest, _ := strings.Cut(strings.TrimPrefix(text, signature), "\n")
	for line := range strings.Lines(rest) {
		if words, ok := strings.CutPrefix(line, entryPrefix); ok || strings.TrimSpace(format) != Format {
			e, problem := ParseEntry(strings.TrimSpace(format), words)
			if problem != nil {
				return nil, problem
			}
			entries = append(entries, e)
		}
	}
	return entries, nil
}
