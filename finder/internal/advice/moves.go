package advice

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/lists"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/version"
)

// BrokenRequirement returns the certain demands on a name that are not met, as a reason, or nil if there are none.
func (a *Adviser) BrokenRequirement(name string) model.Reason {
	unmet := slices.DeleteFunc(a.env.demandsOn(name), func(d demand) bool { return d.Use != pydist.Certain || a.env.installed.Meets(d.Requirement) })
	if len(unmet) == 0 {
		return nil
	}
	broken := model.BrokenRequirement{Required: model.Release{Name: name}, Demands: describe(narrowestFirst(unmet))}
	if d := a.env.installed.Named(name); d != nil {
		broken.Required = d.Release()
	}
	return broken
}

// narrowestFirst puts the exact pins, which tell the most, ahead of the other demands, and the latest pin first.
func narrowestFirst(demands []demand) []demand {
	slices.SortStableFunc(demands, func(a, b demand) int { return b.Range.Pin().Compare(a.Range.Pin()) })
	return demands
}

// mismatch is a framework that some of its companions don't agree with. "Framework" is any package that others require.
type mismatch struct {
	framework string
	// built is set if a companion's binary shows the mismatch, and not only its requirements.
	built *model.BuiltForAnother
}

// mover brings a framework and its companions to releases that agree.
type mover struct{ *plan }

// move is one way to do so.
type move struct {
	// framework holds the framework to its installed version, or takes it to another.
	framework  requirement
	companions []requirement
	// moved are the installed distributions that get another version.
	moved []*pydist.Distribution
	// isGuess says that the index may have no such releases, or none that suit.
	isGuess bool
}

// settle takes the heaviest framework first, since its move voids its own demands on the lighter ones.
func (p mover) settle(mismatches []mismatch) {
	weight := func(m mismatch) int { return p.weight(m.framework, p.installed.Named(m.framework)) }
	for _, m := range slices.SortedStableFunc(slices.Values(mismatches), func(a, b mismatch) int { return weight(b) - weight(a) }) {
		if !p.moving[m.framework] {
			p.meetDemands(m.framework)
		}
		if m.built != nil && !p.moving[m.framework] && !p.moving[m.built.Package.Name] {
			p.replaceCompanion(*m.built)
		}
	}
}

// meetDemands makes the move that meets every demand on a framework, is no guess, and changes the fewest packages. Of two
// that change as many, the framework moves if several packages want that, and otherwise the lighter package does.
func (p mover) meetDemands(name string) {
	demands, framework := narrowestFirst(p.inForce(name)), p.installed.Named(name)
	unmet := slices.DeleteFunc(slices.Clone(demands), func(d demand) bool { return p.installed.Meets(d.Requirement) })
	if len(unmet) == 0 {
		return
	}
	var moves []move
	for _, versions := range p.destinations(name, unmet) {
		if m, ok := p.moveTo(name, versions, demands); ok {
			moves = append(moves, m)
		}
	}
	cost := func(m move) []int {
		if len(unmet) > 1 && slices.Contains(m.moved, framework) {
			return []int{points(m.isGuess), len(m.moved), 0}
		}
		return []int{points(m.isGuess), len(m.moved), p.weight(name, m.moved...)}
	}
	if len(moves) > 0 {
		p.apply(slices.MinFunc(moves, func(a, b move) int { return slices.Compare(cost(a), cost(b)) }))
	}
}

// destinations returns the installed version, and then each range that an unmet demand asks for.
// The installed version is no choice if a package that moves may take it elsewhere.
func (p mover) destinations(name string, unmet []demand) (ranges []version.Range) {
	isMoving := func(d demand) bool { return p.moving[d.By.Name()] && !d.Range.IsAny() }
	if framework := p.installed.Named(name); framework != nil && !slices.ContainsFunc(p.demandsOn(name), isMoving) {
		ranges = append(ranges, exactly(framework.Version))
	}
	seen := map[string]bool{}
	for _, d := range unmet {
		if text := d.Range.String(); !seen[text] && d.URL == "" {
			seen[text], ranges = true, append(ranges, d.Range)
		}
	}
	return ranges
}

// weight counts some distributions, and the packages besides the framework that an installer would move with them.
func (p mover) weight(framework string, distributions ...*pydist.Distribution) (count int) {
	for _, d := range distributions {
		if d == nil {
			continue
		}
		count++
		for _, r := range d.Requires(p.platform) {
			if r.Name != framework && (r.Range.Pin() != "" || catalog.IsCUDAWheel(r.Name)) {
				count++
			}
		}
	}
	return count
}

// moveTo returns the move that takes a framework to some versions, with each companion that rules those out.
// A framework from no index is a build that the user chose: no index has its other releases, nor its companions.
func (p mover) moveTo(name string, versions version.Range, demands []demand) (m move, ok bool) {
	var against []demand
	for _, d := range demands {
		switch both := versions.Intersect(d.Range); {
		case !both.IsEmpty():
			versions = both
		case pydist.IsPlugInOf(d.By.Name(), name): // A plug-in follows its core.
			return m, false
		default:
			against = append(against, d)
		}
	}
	if framework := p.installed.Named(name); framework != nil {
		if !canFetch(framework) {
			return m, false
		}
		if !versions.Contains(framework.Version) {
			m.moved = append(m.moved, framework)
		}
	}
	m.framework = named(name, versions)
	for _, d := range against {
		m.moved = lists.AppendNew(m.moved, d.By)
		bound, isSure := towards(d, versions)
		m.companions, m.isGuess = append(m.companions, named(d.By.Name(), bound)), m.isGuess || !isSure
	}
	// torchaudio 2.6.0+cu126 refuses the default index's torch 2.6.0, which is for CUDA 12.4.
	isLocalBuild := func(d demand) bool { return d.Range.Pin() != "" && strings.Contains(string(d.By.Version), "+") }
	if framework := p.installed.Named(name); framework == nil || slices.Contains(m.moved, framework) {
		m.isGuess = m.isGuess || slices.ContainsFunc(demands, isLocalBuild)
	}
	return m, p.narrow(&m)
}

// towards returns the versions to try of a companion whose demand rules out the framework's. They are sure only if its
// releases are numbered as the framework's are: torch 2.6.0 has torchaudio 2.6. Otherwise there is only a direction.
// Without that bound, an installer would take the newest release that has no pin, though that fits no better.
func towards(d demand, versions version.Range) (_ version.Range, isSure bool) {
	own := d.By.Version
	if pin := versions.Pin(); pin != "" && own.SameRelease(d.Range.Pin()) {
		return rangeOf("==" + string(pin.Truncate(2)) + ".*"), true
	}
	if wantsLater := !d.Range.Intersect(atLeast(versions.Minimum())).IsEmpty(); wantsLater {
		return below(own), false
	}
	return above(own), false
}

// narrow keeps a move within the plan so far, and its companions within the demands of the packages that stay.
// It reports whether the move can still be made.
func (p mover) narrow(m *move) bool {
	if planned := p.planned(m.framework.Name); planned != nil && planned.Range.Intersect(m.framework.Range).IsEmpty() {
		return false
	}
	for i := range m.companions {
		r := &m.companions[i]
		staying := slices.DeleteFunc(p.inForce(r.Name), func(d demand) bool { return slices.Contains(m.moved, d.By) })
		r.Range = r.Range.Intersect(allowedBy(staying))
		if r.Range.IsEmpty() || p.planned(r.Name) != nil || !canFetch(p.installed.Named(r.Name)) {
			return false
		}
	}
	return true
}

// replaceCompanion serves a companion whose requirements don't say which framework it is for. Only the majors tell
// the direction, and no more than that. No other release helps if the companion's name fixes its major, or if it pins this very framework.
func (p mover) replaceCompanion(r model.BuiltForAnother) {
	companion, framework := p.distribution(r.Package), p.distribution(r.Framework)
	if companion == nil || framework == nil {
		return
	}
	versions := below(companion.Version)
	if r.CUDA < r.FrameworkCUDA {
		versions = above(companion.Version)
	}
	m := move{named(framework.Name(), exactly(framework.Version)), []requirement{named(companion.Name(), versions)}, []*pydist.Distribution{companion}, true}
	hasDirection := r.CUDA != 0 && r.FrameworkCUDA != 0 && r.CUDA != r.FrameworkCUDA
	isPinned := slices.ContainsFunc(p.inForce(framework.Name()), func(d demand) bool { return d.By == companion && d.Range.Pin() != "" })
	if hasDirection && !isPinned && catalog.MajorInName(companion.Name()) == 0 && canFetch(framework) && p.narrow(&m) {
		p.apply(m)
	} else {
		p.note(model.GetMatchingBuild{Package: companion.Name(), Framework: r.Framework, HomePage: companion.HomePage()})
	}
}

func (p mover) apply(m move) {
	p.require(m.companions...)
	p.require(m.framework)
	p.isGuess = p.isGuess || m.isGuess
	for _, d := range m.moved {
		p.moving[d.Name()] = true
	}
	clear(p.demanded)
	for _, d := range m.moved {
		for _, r := range d.Requires(p.platform) {
			repairer(p).removeLeftBehind(p.installed.Named(r.Name))
		}
	}
}
