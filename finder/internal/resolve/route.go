package resolve

import (
	"iter"
	"slices"

	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
)

// searchFor returns a goal's search. The relative, if any, is a pick of the goal's family.
func (sv *solver) searchFor(g *goal, relative *pick) *search {
	key := searchKey{kind: g.Kind, role: g.role, name: g.Name}
	if g.neededBy != nil {
		key.neededBy = g.neededBy.Path
	}
	if relative != nil {
		key.relative = relative.Path
	}
	s := sv.searches.known[key]
	if s == nil {
		s = sv.searches.newSearch(g.Target, key.neededBy)
		sv.searches.known[key] = s
		router{sv.inv, &sv.searches.constraints, s, g, sv.isAlsoAsked(g)}.route(relative)
	}
	return s
}

// isAlsoAsked reports whether the request names a file that something else needs too.
func (sv *solver) isAlsoAsked(g *goal) bool {
	return g.FileName != "" && slices.ContainsFunc(goalsOf(sv.orders, asked), func(other *goal) bool { return other.Matches(g.FileName) })
}

// router decides where one goal's search goes.
type router struct {
	inv       *inventory.Inventory
	request   *constraints
	search    *search
	goal      *goal
	alsoAsked bool
}

func (r router) route(relative *pick) {
	if r.offerOverride() || r.offerLoaded() {
		return
	}
	switch g := r.goal; {
	case g.only != nil:
		r.search.offer(model.Via{Label: g.neededBy.Name, Relation: model.BesideFile}, g.only)
	case relative != nil:
		r.search.installs = slices.Values(r.folderOf(relative.Candidate))
	case g.role == late:
		r.search.installs = slices.Values(r.installOf(g.neededBy))
	case g.IsForeign() && g.neededBy != nil && !r.alsoAsked:
		r.offerForeign()
	default:
		r.search.installs = r.searchOrder()
	}
}

// offerOverride offers what the target's variable names, and reports whether that is set.
func (r router) offerOverride() bool {
	override := r.inv.Candidates.Override(r.goal.Target)
	if override != nil && override.IfEmpty.Fault == model.HoldsNothing {
		r.search.offer(model.Labelled(override.Variable), override.Candidates...)
	}
	r.search.override = override
	return override != nil
}

// offerLoaded offers the copies in the process, and reports whether no other could be had.
func (r router) offerLoaded() bool {
	if r.goal.Kind != model.Library {
		return false
	}
	loaded, only := r.inv.Candidates.Loaded(r.goal.Target)
	slices.SortStableFunc(loaded, func(a, b *inventory.Candidate) int {
		return r.search.ranker.majorPenalty(a.CUDA) - r.search.ranker.majorPenalty(b.CUDA)
	})
	r.search.offer(model.Labelled("already loaded"), loaded...)
	return only
}

// searchOrder puts a few places around the usual order: the folders of the goal's family, and the
// install of the file that needs it.
func (r router) searchOrder() iter.Seq[*layout.Install] {
	g := r.goal
	family := append(r.besideLoadedFamily(), r.inv.Candidates.FamilyOverrides(g.Target)...)
	var near, after []*layout.Install
	if g.neededBy != nil && !g.Driver {
		near = append(r.installOf(g.neededBy), r.runPathOf(g.neededBy)...)
	}
	if r.alsoAsked { // What was asked for by name keeps to the search order, whoever else needs it.
		near, after = nil, near
	}
	if g.neededBy != nil && g.Driver { // A build may have its own way to a driver that no search leads to.
		after = r.runPathOf(g.neededBy)
	}
	before := slices.Concat(family, near, r.request.beside)
	if required := r.inRequiredWheel(); required != nil && r.request.preferSystem {
		after = append(after, required)
	} else if required != nil {
		before = append(slices.Concat(before, r.inv.Order.Roots(g.Want())), required)
	}
	return func(yield func(*layout.Install) bool) {
		for _, installs := range []iter.Seq[*layout.Install]{slices.Values(before), r.inv.Candidates.Installs(g.Target), slices.Values(after)} {
			for install := range installs {
				if !yield(install) {
					return
				}
			}
		}
	}
}

// inRequiredWheel returns the folder in which the calling package, or a wheel that it requires, has a library
// outside the catalog, or nil.
func (r router) inRequiredWheel() *layout.Install {
	module := r.request.callingModule
	if !r.goal.IsForeign() || !r.inv.Host.IsAbs(module) {
		return nil
	}
	path := r.inv.Suppliers.InRequired(r.goal.FileName, r.inv.Host.Clean(module))
	if path == "" {
		return nil
	}
	return layout.Folder(model.Wheel, model.Via{Label: r.inv.Host.Base(module), Relation: model.RequiredByFile}, r.inv.Host.Dir(path))
}

// besideLoadedFamily returns the folders of the goal's loaded relatives, which may be on no search path.
func (r router) besideLoadedFamily() (installs []*layout.Install) {
	for _, member := range r.inv.Loaded.Family(r.goal.ID) {
		if !r.goal.Matches(member.Name) {
			installs = append(installs, r.folderOf(member)...)
		}
	}
	return installs
}

func (r router) folderOf(c *inventory.Candidate) (installs []*layout.Install) {
	for _, dir := range r.inv.Files.Folders(c) {
		installs = append(installs, layout.Folder(c.Source, r.via(c, model.BesideFile), dir))
	}
	return installs
}

// installOf returns a pick's folder, and then the rest of its install.
func (r router) installOf(p *pick) []*layout.Install {
	installs := r.folderOf(p.Candidate)
	if p.Install != nil && p.Source != model.System {
		installs = append(installs, p.Install)
	}
	return append(installs, r.inv.Order.Around(p.Path, p.Source, r.via(p.Candidate, model.InstallOfFile))...)
}

func (r router) runPathOf(p *pick) (installs []*layout.Install) {
	for _, dir := range p.runPath.Folders {
		installs = append(installs, layout.Folder("", r.via(p.Candidate, model.RunPathOfFile), r.inv.Host.WithoutDots(dir)))
	}
	return installs
}

func (r router) via(c *inventory.Candidate, relation model.Relation) model.Via {
	return model.Via{Label: r.inv.Host.Base(c.Path), Relation: relation}
}

// offerForeign offers a dependency outside the catalog. That is the loader's to find, unless the binary
// expects another file under that name, the library's own wheel has one, or the loader would find none.
func (r router) offerForeign() {
	name, neededBy := r.goal.FileName, r.goal.neededBy
	loaders := r.inv.Loader.Find(name, neededBy.runPath)
	isLoaders := func(path string) bool { return loaders != "" && r.inv.Host.Same(path, loaders) }
	binary, expected := "", ""
	if neededBy.binary != nil {
		binary, expected = neededBy.binary.Path, neededBy.binary.Expects(name)
	}
	if expected != "" && !isLoaders(expected) {
		r.search.offer(r.via(neededBy.binary.Candidate, model.RunPathOfFile), r.inv.Files.Inspect(expected))
		return
	}
	for via, path := range r.inv.Suppliers.All(name, neededBy.Path, binary) {
		mayOutrankLoader := via.Relation == model.BesideFile && expected == "" && !isLoaders(path)
		if loaders != "" && !(mayOutrankLoader && r.inv.Sites.IsWheelFile(path, nil)) {
			break
		}
		r.search.offer(via, r.inv.Files.Inspect(path))
	}
	r.offerLoaders(loaders)
}

// offerLoaders offers the loader's own copy. Failing that, the binary's DT_RPATH may lead to one, which
// the loader would have used had it opened the dependent for the binary.
func (r router) offerLoaders(loaders string) {
	via := model.Labelled("the loader's own search")
	if loaders != "" {
		r.search.offerUnaided(via, r.inv.Files.Inspect(loaders))
		return
	}
	r.search.offer(via)
	if binary := r.goal.neededBy.binary; binary != nil {
		if object := binary.Closure.Named(r.goal.FileName); object != nil {
			r.search.offer(r.via(binary.Candidate, model.RunPathOfFile), r.inv.Files.Inspect(object.Path))
		}
	}
}
