package pydist

import (
	"slices"
	"strconv"
	"strings"

	"cudapathfinder/finder/internal/host"
)

// maxHookSize bounds an import hook, and meson's list of what it would install.
const maxHookSize = 4 << 20

// isStartUpFile holds for a .pth file, and for the .start file that from Python 3.15 starts an import hook (PEP 829).
func isStartUpFile(name string) bool {
	return strings.HasSuffix(name, ".pth") || strings.HasSuffix(name, ".start")
}

// pthTargets is where a start-up file sends Python's imports. Every editable install of PEP 660 has one.
type pthTargets struct {
	// roots are the folders that it adds to sys.path.
	roots []string
	// mapped are the files and folders that are named by the import hook that it starts.
	mapped []string
}

func (t pthTargets) cover(h *host.Host, path string) bool {
	return anyCovers(h, t.roots, path) || anyCovers(h, t.mapped, path)
}

// anyCovers reports whether a path is one of some files, or lies in one of some folders.
func anyCovers(h *host.Host, trees []string, path string) bool {
	return slices.ContainsFunc(trees, func(tree string) bool { return covers(h, tree, path) })
}

func covers(h *host.Host, tree, path string) bool {
	_, inside := h.Relative(tree, path)
	return inside || h.Equal(tree, path)
}

func (e *Environment) readPth(site, name string) pthTargets {
	h := e.host
	path := h.Join(site, name)
	targets, ok := e.pth[path]
	if ok {
		return targets
	}
	for line := range strings.Lines(strings.TrimPrefix(h.Text(path, maxSmallFile), "\ufeff")) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#':
		case strings.HasSuffix(name, ".start"): // Each line is "module:function".
			module, _, _ := strings.Cut(line, ":")
			targets.mapped = append(targets.mapped, e.mappedBy(h.Join(site, strings.TrimSpace(module)+".py"))...)
		case strings.HasPrefix(line, "import "):
			module := strings.TrimSpace(line[len("import"):strings.IndexAny(line+";", ";,")])
			targets.mapped = append(targets.mapped, e.mappedBy(h.Join(site, module+".py"))...)
		default:
			targets.roots = append(targets.roots, resolve(h, site, line))
		}
	}
	e.pth[path] = targets
	return targets
}

// mappedBy returns the files and folders that an import hook names. Each build tool writes a hook
// of its own, but all of them put absolute paths in it as quoted strings.
func (e *Environment) mappedBy(hook string) (mapped []string) {
	h := e.host
	for _, path := range quotedPaths(h, h.Text(hook, maxHookSize), "") {
		switch {
		case h.Base(path) == "__init__.py":
			mapped = append(mapped, h.Dir(path))
		case isModuleFile(path):
			mapped = append(mapped, path)
		case h.IsDir(path):
			mapped = append(mapped, e.expandBuildFolder(path)...)
		case h.IsFile(path + ".py"): // setuptools leaves the suffix off.
			mapped = append(mapped, path+".py")
		}
	}
	return mapped
}

// expandBuildFolder returns the folder itself, unless it is meson's. The hook of meson-python names
// only the build folder, where a plan has each file to be installed as a key.
func (e *Environment) expandBuildFolder(dir string) []string {
	plan := e.host.Text(e.host.Join(dir, "meson-info/intro-install_plan.json"), maxHookSize)
	if plan == "" {
		return []string{dir}
	}
	return quotedPaths(e.host, plan, ":")
}

// quotedPaths returns the absolute paths among the strings in Python or JSON that some text follows.
func quotedPaths(h *host.Host, text, followedBy string) (paths []string) {
	for line := range strings.Lines(text) {
		// Most of a hook is code, and has no separator of paths.
		for strings.Contains(line, "/") || strings.Contains(line, `\\`) {
			value, rest, ok := cutQuoted(line)
			if !ok {
				break
			}
			if path := h.Clean(value); h.IsAbs(path) && h.Dir(path) != path && strings.HasPrefix(rest, followedBy) {
				paths = append(paths, path)
			}
			line = rest
		}
	}
	return paths
}

// cutQuoted returns the value of the first string in Python or JSON, and the text after it.
func cutQuoted(text string) (value, rest string, ok bool) {
	at := strings.IndexAny(text, `'"`)
	if at < 0 {
		return "", "", false
	}
	quote, rest := text[at], text[at+1:]
	var decoded []byte
	for rest != "" && rest[0] != quote {
		c, _, tail, err := strconv.UnquoteChar(rest, quote)
		if rest[0] == '\\' && err == nil {
			decoded, rest = append(decoded, string(c)...), tail
		} else {
			decoded, rest = append(decoded, rest[0]), rest[1:]
		}
	}
	if rest == "" {
		return "", "", false
	}
	return string(decoded), rest[1:], true
}
