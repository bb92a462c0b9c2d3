package resolve

import (
	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
)

// role is why a goal is wanted.
type role int

const (
	asked    role = iota // by name, in the request
	linked               // in DT_NEEDED or an import table, or a header set that another includes
	delayed              // a DLL's delay import, which it can be loaded without
	part                 // a library's own file, which it opens late
	late                 // another component, which a library opens late
	aided                // a binary's dependency outside the catalog, which the loader wouldn't find
	ofSystem             // linked by a system library: we choose no copy for it, but ours must suit it
)

// goal is a target that a plan should supply. It never changes: the solver keeps the answers.
type goal struct {
	inventory.Target
	role role
	// neededBy is nil for a goal that was asked for.
	neededBy *pick
	global   bool
	// symbols are wanted of it, where the file that needs it doesn't link it.
	symbols []binfile.Import
	// only is the one candidate, where the folder of another pick has settled that.
	only *inventory.Candidate
}

// order is what an optional request keeps or passes over as a whole: one name, or all that one binary needs.
type order struct {
	goals []*goal
	// path is the binary's, and is empty for a name. binary is nil for a name, and for a file that can't be read.
	path   string
	binary *inventory.Binary
	// complaint is what the reader had against the binary, or nil.
	complaint *model.Problem
}

func (o order) hasRange() bool { return o.path == "" && o.goals[0].Range != "" }

func (r *Resolver) ordersOf(request model.Request) (orders []order, _ *model.Problem) {
	if len(request.Names)+len(request.Binaries) > model.MaxNames {
		return nil, model.PastLimit(model.OnNames, "", model.MaxNames)
	}
	for _, path := range request.Binaries {
		o := order{path: path}
		if o.binary, o.complaint = r.inv.ReadBinary(path); o.binary != nil {
			switch hazard := r.hazardAmongMembers(o.binary); {
			case hazard == nil:
				o.goals = goalsOfBinary(o.binary)
			case r.mayNotBeImported(request):
				o.binary, o.complaint = nil, hazard
			default:
				return nil, hazard
			}
		}
		orders = append(orders, o)
	}
	for _, name := range request.Names {
		target, problem := r.inv.ParseTarget(request.Kind, name)
		if problem != nil {
			return nil, problem
		}
		orders = append(orders, order{goals: []*goal{{Target: target, role: asked, global: request.Global}}})
	}
	return orders, nil
}

func goalsOfBinary(binary *inventory.Binary) (goals []*goal) {
	members := map[*inventory.Member]*pick{}
	for _, link := range binary.Links {
		if members[link.From] == nil {
			members[link.From] = &pick{option: option{Candidate: link.From.Candidate}, runPath: link.From.RunPath, binary: binary}
		}
		g := &goal{Target: link.Target, neededBy: members[link.From], role: linked}
		switch link.Kind {
		case inventory.Declared:
		case inventory.Undeclared: // Only the global namespace can supply what a binary doesn't link.
			g.global, g.symbols = true, link.Symbols
		case inventory.Delayed:
			g.role = delayed
		case inventory.OfSystem:
			g.role = ofSystem
		case inventory.Aided, inventory.Unmet:
			g.role = aided
		}
		goals = append(goals, g)
	}
	return goals
}

// goalsOf returns the goals of some orders that have one of some roles.
func goalsOf(orders []order, roles ...role) (goals []*goal) {
	for _, o := range orders {
		for _, g := range o.goals {
			if g.hasRole(roles...) {
				goals = append(goals, g)
			}
		}
	}
	return goals
}

func (g *goal) hasRole(roles ...role) bool {
	for _, r := range roles {
		if g.role == r {
			return true
		}
	}
	return false
}

// root returns the goal of the request that this one was added for, which may be itself.
func (g *goal) root() *goal {
	for g.neededBy != nil && g.neededBy.goal != nil {
		g = g.neededBy.goal
	}
	return g
}

// isUnderPart reports whether the goal is needed only once a library opens one of its parts.
func (g *goal) isUnderPart() bool {
	for p := g.neededBy; p != nil && p.goal != nil; p = p.goal.neededBy {
		if p.goal.role == part {
			return true
		}
	}
	return false
}
