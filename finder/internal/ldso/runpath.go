package ldso

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/model"
)

// RunPath is where the loader looks on behalf of one file, besides its own folders.
type RunPath struct {
	Folders []string
	// First says that the folders outrank the library path, as those of DT_RPATH do.
	First bool
	// Unsafe says that an entry leads to the working directory.
	Unsafe bool
	// Unsure says that the loader may look in places that we can't tell.
	Unsure bool

	// isRunpath marks a DT_RUNPATH, which keeps its file from inheriting folders.
	isRunpath bool
	// handedDown are the DT_RPATH folders of the file, and of the files that it was loaded for.
	handedDown []string
}

// RunPathOf expands the run path of a file that is opened by its path. On Windows that is the file's
// folder, for its imports.
func (l *Loader) RunPathOf(path string, file *binfile.File) RunPath {
	if file == nil {
		return RunPath{Unsure: true}
	}
	origin := l.host.Dir(path)
	if l.host.Windows { // Folders that were added with AddDllDirectory can't be listed.
		return RunPath{Folders: []string{origin}, First: true, Unsure: true, handedDown: []string{origin}}
	}
	result := RunPath{First: file.RunPathFirst, isRunpath: len(file.RunPath) > 0 && !file.RunPathFirst}
	for _, entry := range file.RunPath[:min(len(file.RunPath), model.MaxPathEntries)] {
		switch folder, isKnown := l.expand(entry, origin); {
		case !isKnown:
			result.Unsure = true
		case folder == "":
			result.Unsafe = true
		default:
			result.Folders = append(result.Folders, folder)
		}
	}
	if result.First {
		result.handedDown = result.Folders
	}
	return result
}

// expand returns the absolute path that an entry stands for, or "" if it starts from the working directory.
// Only $ORIGIN is known, of the loader's variables.
func (l *Loader) expand(entry, origin string) (path string, isKnown bool) {
	rest, isRelative := strings.CutPrefix(strings.Replace(entry, "${ORIGIN}", "$ORIGIN", 1), "$ORIGIN")
	switch {
	case strings.Contains(rest, "$"):
		return "", false
	case isRelative:
		return l.host.Clean(origin + rest), true
	case l.host.IsAbs(entry):
		return l.host.Clean(entry), true
	}
	return "", true
}

// OnRunPath returns the first file of a name in a run path's folders, or "".
func (l *Loader) OnRunPath(name string, runPath RunPath) string {
	for _, dir := range runPath.Folders {
		if path := l.host.Join(dir, name); l.host.IsFile(path) {
			return path
		}
	}
	return ""
}

// Under returns the run path of a file that the loader opens for another. The DT_RPATH of every file
// above it applies too, unless it has a DT_RUNPATH.
func (own RunPath) Under(parent RunPath) RunPath {
	own.handedDown = slices.Concat(own.handedDown, parent.handedDown)
	if !own.isRunpath {
		own.Folders, own.First = own.handedDown, true
		own.Unsure = own.Unsure || parent.Unsure && parent.First
	}
	return own
}
