package pydist

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"cudapathfinder/finder/internal/host"
)

// Editable reports whether the distribution runs from its project's folder, as after "pip install -e".
func (d *Distribution) Editable() bool { return d.project() != "" }

// project returns the folder of an editable install's project, or "".
func (d *Distribution) project() string {
	return d.details().project.get(func() string {
		switch {
		case d.isEgg() && d.hasEggLink():
			return d.Site
		case d.env.host.Exists(d.path("direct_url.json")):
			return editableFolder(d.env.host, d.text("direct_url.json"))
		}
		return ""
	})
}

// hasEggLink reports whether "setup.py develop" put the egg's folder on the path.
func (d *Distribution) hasEggLink() bool {
	return d.isInSourceTree() && slices.ContainsFunc(d.env.sites, func(site string) bool {
		names, _ := d.env.host.List(site)
		return slices.ContainsFunc(names, func(name string) bool {
			stem, ok := strings.CutSuffix(name, ".egg-link")
			return ok && NormalizeName(stem) == d.Name()
		})
	})
}

// editableFolder returns the folder in a direct_url.json, or "" if the install is not editable.
func editableFolder(h *host.Host, directURL string) string {
	var origin struct {
		URL string `json:"url"`
		Dir struct {
			Editable bool `json:"editable"`
		} `json:"dir_info"`
	}
	if json.Unmarshal([]byte(directURL), &origin) != nil {
		return ""
	}
	path, isFile := strings.CutPrefix(percentDecode(origin.URL), "file:")
	if !isFile || !origin.Dir.Editable {
		return ""
	}
	if local, ok := strings.CutPrefix(path, "///"); ok && h.Windows {
		path = local // "file:///C:/project"
	}
	return h.Clean(path)
}

func percentDecode(text string) string {
	decoded := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '%' && i+2 < len(text) {
			if value, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				c, i = byte(value), i+2
			}
		}
		decoded = append(decoded, c)
	}
	return string(decoded)
}

// editableOwner returns the editable install whose sources hold a file. It starts from the .pth
// files, of which a site has few, so that no distribution is read for a file that none leads to.
func (e *Environment) editableOwner(path string) *Distribution {
	for _, site := range e.sites {
		for _, name := range e.pthFiles(site) {
			if !e.readPth(site, name).cover(e.host, path) {
				continue
			}
			// Users write .pth files too. A script must not pay for a search of every RECORD to learn that.
			thorough := !e.isScript(path) || e.isPackage(e.host.Dir(path))
			owner := e.ownerAt(place{site: site, path: e.host.Join(site, name), relative: name}, thorough)
			if owner != nil && anyCovers(e.host, owner.sources(), path) {
				return owner
			}
		}
	}
	return nil
}

// pthFiles leaves out the one that all eggs share, which no distribution owns.
func (e *Environment) pthFiles(site string) (files []string) {
	names, _ := e.host.List(site)
	for _, name := range names {
		if isStartUpFile(name) && name != "easy-install.pth" {
			files = append(files, name)
		}
	}
	// PyTorch's checkpoints end in .pth too, and may lie beside a script.
	if len(files) == 0 || !slices.ContainsFunc(e.In(site), func(d *Distribution) bool { return !d.isEgg() }) {
		return nil
	}
	slices.Sort(files)
	return files
}

// targets returns where an editable install's .pth files send imports.
func (d *Distribution) targets() (all pthTargets) {
	if !d.Editable() {
		return all
	}
	for _, entry := range d.Record() {
		if isStartUpFile(entry.Path) && !strings.Contains(entry.Path, "/") {
			targets := d.env.readPth(d.Site, entry.Path)
			all.roots, all.mapped = append(all.roots, targets.roots...), append(all.mapped, targets.mapped...)
		}
	}
	return all
}

// sources returns the files and folders that belong to the distribution, but are in no RECORD.
func (d *Distribution) sources() []string {
	return d.details().sources.get(func() (sources []string) {
		if !d.hasRecord() {
			return d.env.modulesNamed(d.Site, d.topNames())
		}
		targets := d.targets()
		for _, root := range targets.roots {
			sources = append(sources, d.modulesIn(root)...)
		}
		for _, path := range targets.mapped {
			if !covers(d.env.host, path, d.project()) || d.env.isPackage(path) {
				sources = append(sources, path)
			}
		}
		return sources
	})
}

// modulesIn returns what is the distribution's own in a folder that it puts on sys.path. That is
// all of a src/, but a project's own folder also has scripts and tests.
func (d *Distribution) modulesIn(root string) []string {
	h := d.env.host
	if !covers(h, root, d.project()) {
		return []string{root}
	}
	if len(d.topLevel()) > 0 {
		return d.env.modulesNamed(root, d.topLevel())
	}
	modules := d.env.modulesNamed(root, d.topNames())
	names, _ := h.List(root)
	for _, name := range slices.Sorted(slices.Values(names)) {
		if path := h.Join(root, name); isIdentifier(name) && !isSideFolder(name) && d.env.isPackage(path) {
			modules = append(modules, path)
		}
	}
	return modules
}

// isSideFolder holds for what often has an __init__.py, but by custom is no part of a wheel.
func isSideFolder(name string) bool {
	switch strings.TrimSuffix(name, "s") {
	case "test", "doc", "example", "script", "tool", "benchmark":
		return true
	}
	return false
}
