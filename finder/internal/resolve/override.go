package resolve

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
)

// overridePrefix and a component's name make the variable that names its one permitted copy.
const overridePrefix = "CUDAPATHFINDER_LIB_"

// OverrideOf returns that variable for a library.
func OverrideOf(library *catalog.Library) string { return overrideVariable(componentTarget(library)) }

func overrideVariable(t target) string {
	name := t.label
	if t.id.Library != nil && !t.id.Part {
		name = t.id.Library.Name
	}
	return overridePrefix + strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToUpper(name))
}

// useOverride offers what the target's variable names, and reports whether that is set.
func (h *hunt) useOverride() bool {
	variable := overrideVariable(h.target)
	if h.setting(variable) == "" {
		return false
	}
	path := h.Layout.Tidy(h.Process.Getenv(variable))
	h.only = true
	switch {
	case !h.Host.IsAbs(path):
		h.failure = model.Problemf(model.NotFound, "%s=%s is not an absolute path", variable, path)
	case !h.Host.Exists(path):
		h.failure = model.Problemf(model.NotFound, "%s=%s does not exist", variable, path)
	default:
		h.failure = model.Problemf(model.NotFound, "%s=%s does not hold %s", variable, path, h.target)
		h.offer(variable, h.overrideCopies(variable, path)...)
	}
	h.failure.Advice = "Correct " + variable + ", or unset it."
	return true
}

func (h *hunt) overrideCopies(variable, path string) (copies []*Copy) {
	if h.Host.IsDir(path) {
		for _, dir := range h.Layout.RootInstall(model.Override, variable, path).Folders(h.want(h.target)) {
			copies = append(copies, h.inFolder(dir)...)
		}
		slices.SortStableFunc(copies, newestFirst)
	} else if c := h.Inspect(path); c.Flaw != nil || h.matches(h.target, c.Name) || h.isAlias(c) {
		copies = []*Copy{c}
	}
	for i, c := range copies {
		c.Source = model.Override
		loaded := h.loadedNamed(c.Name)
		switch {
		case loaded == nil || c.Flaw != nil:
			c.given = h.completesLoadedFamily(c)
		case h.Host.Same(loaded.Path, c.Path):
			same := *loaded
			same.Source, copies[i] = model.Override, &same
		default:
			c.Flaw = model.Problemf(model.Conflict, "%s names %s, but %s is already loaded", variable, c.Path, loaded.Path)
		}
	}
	return copies
}

// isAlias reports whether a file has the name that was asked for, though its SONAME is another.
func (h *hunt) isAlias(c *Copy) bool {
	return h.matches(h.target, h.Host.Base(c.Path)) && h.impostor(h.target, c) == nil
}

// besideOverriddenFamily returns where the variables of a target's other halves point, since a family
// comes from one folder.
func (s *Session) besideOverriddenFamily(t target) (installs []*layout.Install) {
	if t.id.Library == nil || t.id.Library.Family == "" {
		return nil
	}
	for i := range catalog.Libraries {
		half := &catalog.Libraries[i]
		if half.Family != t.id.Library.Family {
			continue
		}
		variable := OverrideOf(half)
		switch path := s.Layout.Tidy(s.Process.Getenv(variable)); {
		case !s.Host.IsAbs(path):
		case s.Host.IsDir(path):
			installs = append(installs, s.Layout.RootInstall(model.Override, variable, path))
		default:
			installs = append(installs, layout.Folder(model.Override, variable, s.Host.Dir(path)))
		}
	}
	return installs
}
