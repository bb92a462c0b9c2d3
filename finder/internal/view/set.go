package view

import (
	"cmp"
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/resolve"
	"cudapathfinder/finder/internal/session"
)

// set is one copy of each installed component, all of one major.
type set struct {
	major   int
	members []*member
	// steps load the libraries. They include dependencies outside the catalog.
	steps    []model.Step
	warnings []model.Warning
}

type member struct {
	kind model.Kind
	model.Found
}

func (set *set) member(kind model.Kind, name string) *member {
	for _, m := range set.members {
		if m.kind == kind && m.Name == name {
			return m
		}
	}
	return nil
}

func (set *set) libraries(inv *inventory.Inventory) (libraries []*inventory.Candidate) {
	for _, m := range set.members {
		if m.kind == model.Library {
			libraries = append(libraries, inv.Files.Inspect(m.Path).From(m.Source))
		}
	}
	return libraries
}

// otherLibraries returns the path of each dependency outside the catalog, by name.
func (set *set) otherLibraries(inv *inventory.Inventory) map[string]string {
	files := map[string]string{}
	for _, step := range set.steps {
		if step.Path != "" && isOtherLibrary(inv, step.Name) {
			files[step.Name] = step.Path
		}
	}
	return files
}

func (m *member) pkg() *catalog.Package { return catalog.PackageOf(m.kind, m.Name) }

// file returns the catalog's entry for a member that is not a library.
func (m *member) file() *catalog.File { return catalog.FileNamed(catalog.TableOf(m.kind), m.Name) }

// chooser fills a set.
type chooser struct {
	inv      *inventory.Inventory
	resolver *resolve.Resolver
	set      *set
}

// choose makes the set: its libraries, and for a build everything else too.
func choose(s *session.Session, build bool) (*set, *model.Problem) {
	libraries := installedLibraries(s.Inventory)
	major, warnings, problem := s.Resolver.ChooseMajor(resolve.MajorClues{Wanted: deciders(s.Inventory, libraries, build), Settle: true})
	if problem != nil {
		return nil, problem
	}
	c := chooser{s.Inventory, s.Resolver.WithMajor(major.Number), &set{major: major.Number, warnings: warnings}}
	problem = c.addLibraries(libraries)
	if problem != nil {
		return nil, problem
	}
	for _, kind := range model.Kinds {
		if build && kind != model.Library {
			c.addFiles(kind)
		}
	}
	if hasDriverToOffer := !build && s.Inventory.InstalledDriver().Path != ""; len(c.set.members) == 0 && !hasDriverToOffer {
		// The runtime is where any install starts, so its absence stands for that of the rest.
		_, problem := c.resolver.Find(model.Library, "cudart")
		return nil, cmp.Or(problem, model.Fail(model.NotFound, model.Missing{Target: model.Target{Name: "cudart"}, Shipped: true}))
	}
	return c.set, nil
}

// deciders returns what may settle the major. Within a source, a build follows the compiler, and
// otherwise the catalog's order puts the runtime first.
func deciders(inv *inventory.Inventory, libraries []string, build bool) (targets []inventory.Target) {
	add := func(kind model.Kind, name string) {
		t, _ := inv.LookUp(kind, name)
		targets = append(targets, t)
	}
	if build {
		add(model.Tool, "nvcc")
	}
	for _, name := range libraries {
		add(model.Library, name)
	}
	if build {
		add(model.Headers, "cudart")
	}
	return targets
}

// installedLibraries leaves out the driver, which belongs to the machine and to no major.
func installedLibraries(inv *inventory.Inventory) (names []string) {
	for i := range catalog.Libraries {
		if library := &catalog.Libraries[i]; !library.Driver && inv.Candidates.Any(inv.LibraryTarget(library)) {
			names = append(names, library.Name)
		}
	}
	return names
}

// addLibraries takes every library that fits with those before it in the catalog.
func (c chooser) addLibraries(names []string) *model.Problem {
	if c.resolver.Settings().Beside != "" { // beside= may lead to libraries that the search order doesn't.
		names = slices.DeleteFunc(catalog.Names(model.Library), func(name string) bool { return catalog.LibraryNamed(name).Driver })
	}
	plan, _, problem := c.resolver.Resolve(model.Request{Names: names, Load: true, Optional: true})
	if problem != nil {
		plan, problem = c.thoseThatFit(names)
		if problem != nil {
			return problem
		}
	}
	c.set.steps = plan.Steps
	for _, found := range plan.Found {
		c.set.members = append(c.set.members, &member{model.Library, found})
	}
	for _, name := range names {
		if c.set.member(model.Library, name) == nil {
			c.addIncomplete(name)
		}
	}
	return nil
}

// thoseThatFit plans for the names one by one, and warns of each that it leaves out. It fails only
// where the user's own setting is at fault.
func (c chooser) thoseThatFit(names []string) (*model.Plan, *model.Problem) {
	best, kept := &model.Plan{}, []string(nil)
	for _, name := range names {
		plan, _, problem := c.resolver.Resolve(model.Request{Names: append(kept, name), Load: true, Optional: true})
		switch {
		case problem == nil:
			best, kept = plan, append(kept, name)
		case problem.NeverOptional:
			return nil, problem
		default:
			c.set.warnings = append(c.set.warnings, model.Say("%s is left out: %s", name, model.CauseOf{Reason: problem.Reason}))
		}
	}
	return best, nil
}

// addIncomplete takes a library that only lacks a dependency, such as the driver. It can be linked
// against, and leaving it out would let another major's copy of the same name stand in for it.
func (c chooser) addIncomplete(name string) {
	if _, _, problem := c.resolver.Resolve(model.Request{Names: []string{name}, Load: true}); problem == nil || !problem.Absent() {
		return
	}
	for candidate := range c.inv.Candidates.All(c.inv.LibraryTarget(catalog.LibraryNamed(name))) {
		if candidate.Flaw == nil && (candidate.CUDA == 0 || candidate.CUDA == c.set.major) {
			c.set.members = append(c.set.members, &member{model.Library, c.inv.Files.Found(model.Library, name, candidate)})
			return
		}
	}
}

func (c chooser) addFiles(kind model.Kind) {
	for _, name := range catalog.Names(kind) {
		c.add(kind, name)
	}
}

// add takes a component if it is installed.
func (c chooser) add(kind model.Kind, name string) {
	if found, _ := c.resolver.Find(kind, name); found != nil {
		c.set.members = append(c.set.members, &member{kind, *found})
	}
}
