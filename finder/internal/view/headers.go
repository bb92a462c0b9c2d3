package view

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/model"
)

// addHeaders merges the folders of the header sets into one.
func (c toolkit) addHeaders() {
	sources := map[string][]string{}
	for _, dir := range c.headerFolders() {
		names, _ := c.inv.Host.List(dir)
		for _, name := range names {
			if c.isCUDAHeader(dir, name) {
				sources[name] = append(sources[name], c.inv.Host.Join(dir, name))
			}
		}
	}
	for name, paths := range sources {
		c.merge("include/"+name, paths, 0)
	}
}

// headerFolders returns the sets' folders, with those last that also hold a set which was chosen from
// elsewhere. So a wheel's cublas.h hides a toolkit's.
func (c toolkit) headerFolders() (dirs []string) {
	var sets []*member
	for _, m := range c.set.members {
		if m.kind == model.Headers {
			sets = append(sets, m)
			if !slices.Contains(dirs, m.Path) {
				dirs = append(dirs, m.Path)
			}
		}
	}
	outvoted := func(dir string) (count int) {
		for _, m := range sets {
			if m.Path != dir && c.inv.Host.IsFile(c.inv.Host.Join(dir, m.file().On(c.inv.Host.Windows))) {
				count++
			}
		}
		return count
	}
	slices.SortStableFunc(dirs, func(a, b string) int { return outvoted(a) - outvoted(b) })
	return dirs
}

// isCUDAHeader reports whether a header folder's entry belongs in the view. A folder that CUDA may share
// with other software, such as /usr/include with cuDNN, gives only what is named for one of its sets.
func (c toolkit) isCUDAHeader(dir, name string) bool {
	if isPythons(name) {
		return false
	}
	return slices.ContainsFunc(c.set.members, func(m *member) bool {
		if m.kind != model.Headers || m.Path != dir {
			return false
		}
		return m.Source == model.Wheel || m.pkg().IsToolkits() || !isShared(c.inv, dir) ||
			strings.HasPrefix(strings.ToLower(name), strings.ToLower(m.Name)) || name == m.file().On(c.inv.Host.Windows)
	})
}
