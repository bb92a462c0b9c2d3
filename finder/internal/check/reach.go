package check

import (
	"slices"
	"strings"
	"sync"

	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/wants"
)

// unreached finds the libraries that the wheel links and declares, and that the loader would miss once they are
// installed. It is only a remark where something else may load them first.
func unreached(c *contents, declared *declarations, u *uses) []model.Finding {
	preloader := c.usage.Preloader()
	mentionsUs := func(code string) bool { return strings.Contains(code, inventory.OurName) }
	if preloader.Loading == model.ByPreload && (!preloader.IsUncalled || c.anyScript(mentionsUs)) {
		return nil
	}
	hasOwnPreloader := sync.OnceValue(c.hasOwnPreloader) // On Windows it reads every Python file.
	sure, unsure := model.NotReached{}, model.NotReached{IsUnsure: true}
	for _, each := range u.all {
		missing, isReachedByAnother := c.missing(each)
		if missing == nil || !declared.supplies(each) {
			continue
		}
		reason := &sure
		if isReachedByAnother || declared.isOnlyForPlugIn(each) || hasOwnPreloader() || len(declared.carriers()) > 0 {
			reason = &unsure
		}
		reason.Libraries, reason.By = append(reason.Libraries, each.Library), sortedSet(append(reason.By, missing...))
	}
	return slices.DeleteFunc([]model.Finding{problem("unreached", sure), remark("unreached", unsure)}, func(f model.Finding) bool {
		return f.Reason.(model.NotReached).Libraries == nil
	})
}

// missing returns the binaries that link a library, and whose run paths don't lead to its wheel.
func (c *contents) missing(u *use) (binaries []string, isReachedByAnother bool) {
	for _, w := range c.wants {
		switch {
		case w.Evidence != model.Linked || w.Target.Name != u.Library:
		case c.leadsToWheel(w, u):
			isReachedByAnother = true
		default:
			binaries = append(binaries, c.name(w.By))
		}
	}
	return binaries, isReachedByAnother
}

func (c *contents) leadsToWheel(w wants.Want, u *use) bool {
	return w.RunPath.Unsure && !c.machine.Windows || slices.ContainsFunc(w.RunPath.Folders, func(folder string) bool {
		return slices.ContainsFunc(u.item.Package().WheelFolders(u.major), func(below string) bool {
			return strings.HasPrefix(c.machine.key(folder), c.machine.key(c.machine.Join(c.machine.site, below))+"/")
		})
	})
}

// hasOwnPreloader also holds for a Windows package that adds any folder to the search.
func (c *contents) hasOwnPreloader() bool {
	addsFolder := func(code string) bool { return strings.Contains(code, "add_dll_directory") }
	return c.usage.Preloader().Loading == model.ByOwnPreloader || c.machine.Windows && c.anyScript(addsFolder)
}

// isOnlyForPlugIn holds for an add-on that some of the wheel's binaries do without, and that only an extra brings.
func (d *declarations) isOnlyForPlugIn(u *use) bool {
	return d.contents.usage.SeemsOptional(u.item.Library, u.major, d.contents.links)
}

// unrequired finds an import of cudapathfinder in a wheel that doesn't require it. One that is indented may be guarded.
func unrequired(c *contents, declared *declarations) []model.Finding {
	if c.distribution.Name() == inventory.OurName || declared.requires(inventory.OurName) {
		return nil
	}
	for _, isIndented := range []bool{false, true} {
		if script := c.findScript(func(code string) bool { return importsUs(code, isIndented) }); script != "" {
			return []model.Finding{{Check: "undeclared", Remark: isIndented, Reason: model.ImportsUndeclared{Module: inventory.OurName, By: c.name(script)}}}
		}
	}
	return nil
}

func importsUs(code string, isIndented bool) bool {
	if !strings.Contains(code, inventory.OurName) {
		return false
	}
	for line := range strings.Lines(strings.TrimPrefix(code, "\uFEFF")) {
		statement, _, _ := strings.Cut(line, ";")
		words := strings.FieldsFunc(statement, func(r rune) bool { return !isInName(r) })
		isImport := len(words) > 1 && (words[0] == "import" && slices.Contains(words, inventory.OurName) || words[0] == "from" && words[1] == inventory.OurName)
		if isImport && isIndented != strings.HasPrefix(line, words[0]) {
			return true
		}
	}
	return false
}
