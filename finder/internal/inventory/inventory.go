// Package inventory says what is here: which copies of a file there are, what each one is, what the
// process has loaded, what a binary wants, and whether it would load. It chooses nothing.
//
// An Inventory serves one process at one moment. It reads the disk only as far as it is asked to.
package inventory

import (
	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/envvar"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/ldso"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
)

// Inventory wires together the readers of one machine. Each has one job.
type Inventory struct {
	Host    *host.Host
	Process *model.Process
	Env     envvar.Env
	Loader  *ldso.Loader

	Shapes *layout.Shapes
	Sites  *layout.Sites
	Order  *layout.Order

	Origins    *Origins
	Files      *Inspector
	Loaded     *Loaded
	Candidates *Candidates
	Suppliers  *Suppliers
	Packages   *Packages
	Conda      *Conda

	// Hardware is for the caller of New to fill in.
	Hardware Hardware

	driver  *Driver
	strings stringIndex
	calls   map[*binfile.File][]binfile.Import
	nvml    *model.NVMLAnswer
}

// New returns the inventory around a process. Roots are searched before all else.
func New(h *host.Host, process *model.Process, roots []string, preferSystem bool) *Inventory {
	inv := &Inventory{Host: h, Process: process, Env: envvar.New(h, process), Loader: ldso.New(h, process)}
	inv.Shapes = layout.NewShapes(h, process.Arch)
	inv.Sites = layout.NewSites(inv.Shapes, process)
	inv.Order = layout.NewOrder(inv.Sites, inv.Loader, roots, preferSystem)
	inv.Origins = &Origins{host: h, sites: inv.Sites, shapes: inv.Shapes, releases: &Releases{h, inv.Shapes, map[string]release{}}}
	inv.Files = &Inspector{host: h, arch: process.Arch, loader: inv.Loader, origins: inv.Origins, order: inv.Order}
	inv.Loaded = &Loaded{host: h, libraries: process.Loaded, files: inv.Files}
	inv.Candidates = &Candidates{host: h, env: inv.Env, order: inv.Order, files: inv.Files, loaded: inv.Loaded}
	inv.Packages = &Packages{host: h, python: process.Python, platform: inv.Platform(), installed: inv.Sites.Distributions}
	inv.Conda = &Conda{host: h, packages: inv.Packages}
	inv.Packages.conda, inv.Packages.binaries = inv.Conda, map[*pydist.Distribution][]string{}
	inv.Suppliers = &Suppliers{host: h, order: inv.Order, packages: inv.Packages}
	return inv
}

// Platform describes the process as the markers of requirements see it.
func (inv *Inventory) Platform() pydist.Platform {
	platform := pydist.Platform{OS: inv.Process.OS, Arch: inv.Process.Arch, Host: inv.Host}
	if python := inv.Process.Python; python != nil {
		platform.Python, platform.Implementation = python.Version, python.Implementation
	}
	return platform
}
