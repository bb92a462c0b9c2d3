package advice

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/lists"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
)

// condaPlanner meets needs with conda's packages.
type condaPlanner struct{ *plan }

// isPreferred reports whether conda should meet a need. Even where conda manages the environment, what pip
// put there is best served by wheels: a wheel's run path leads to no other copy, and its pins name no other.
func (p condaPlanner) isPreferred(n need) bool {
	if _, ok := p.spec(n); !ok || !p.manager().isConda() {
		return false
	}
	if p.isCondaFile(n.near) {
		return true
	}
	runtime := catalog.LibraryNamed("cudart").Package
	hasWheels := p.wheelOf(n.target.Package(), n.cuda) != nil || p.major() == 0 && p.wheelOf(runtime, n.cuda) != nil
	hurtsWheel := slices.ContainsFunc(n.affected, func(d *pydist.Distribution) bool { return !isCondas(d) }) ||
		len(n.affected) == 0 && n.near != "" && p.inv.Sites.IsWheelFile(n.near, nil)
	return !hasWheels && !hurtsWheel
}

// major returns the major of conda's packages, installed or planned, or zero.
func (p condaPlanner) major() int { return cmp.Or(p.condaMajor, p.manager().condaMajor) }

// spec fails where conda has another major, since it would replace that, and all that is built for it.
func (p condaPlanner) spec(n need) (string, bool) {
	offer, ok := n.item().Conda(n.cuda, p.machine())
	versions := rangeOf(offer.Range).Intersect(n.versions)
	if !ok || !n.isPossible(versions) || p.major() != 0 && p.major() != n.cuda {
		return "", false
	}
	return offer.Name + shortest(versions).String(), true
}

func (p condaPlanner) meet(n need) {
	spec, _ := p.spec(n)
	p.condaInstall = p.withSpec(p.condaInstall, spec, n.cuda)
}

// mend installs again the package that holds a damaged file. That may not be the one that users ask for:
// cuda-cudart has only links to the files of cuda-cudart_linux-64.
func (p condaPlanner) mend(n need) {
	spec, ok := p.condaOwner(p.inv.Host.Real(n.near))
	if !ok {
		spec, ok = p.spec(n)
	}
	if ok {
		p.condaReinstall = p.withSpec(p.condaReinstall, spec, n.cuda)
	}
}

// restore installs again a package whose files pip has removed.
func (p condaPlanner) restore(gone model.CondaFilesGone) {
	if major := p.major(); major != 0 {
		p.condaReinstall = p.withSpec(p.condaReinstall, gone.Package.Name+"=="+string(gone.Package.Version), major)
	}
}

// condaOwner returns the release whose record lists a file, as "libcublas==12.9.1.4".
func (e *environment) condaOwner(path string) (string, bool) {
	const maxRecordSize = 1 << 20 // CUDA's are a few kilobytes.
	h, prefix := e.inv.Host, e.condaPrefixOf(path)
	relative, ok := h.Relative(prefix, path)
	if prefix == "" || !ok {
		return "", false
	}
	for _, p := range inventory.CondaPackagesIn(h, prefix) {
		if strings.Contains(h.Text(p.Record, maxRecordSize), `"`+relative+`"`) {
			return p.Name + "==" + string(p.Version), true
		}
	}
	return "", false
}

// withSpec keeps "cuda-version=12" last, and holds the rest of the plan to that major.
func (p condaPlanner) withSpec(specs []string, spec string, cuda int) []string {
	p.condaMajor = cuda
	return append(lists.AppendNew(specs[:max(len(specs)-1, 0)], spec), "cuda-version="+strconv.Itoa(cuda))
}

// doWithoutWheels turns to conda for what no wheel has. Where conda doesn't manage the environment, it is
// not asked to share a command with the tool that does.
func (p condaPlanner) doWithoutWheels(needs []need) {
	useConda := len(needs) > 0 && (p.manager().isConda() || p.fix() == nil)
	for _, n := range needs {
		spec, ok := p.spec(n)
		if ok && useConda {
			p.meet(n)
			spec = ""
		}
		if !ok || !p.manager().isConda() {
			p.hinder(model.NoWheel{Target: n.target.Target, CUDA: n.cuda, Conda: spec})
		}
	}
}

// isCondaFile reports whether a file lies in a conda environment, outside its site-packages.
func (e *environment) isCondaFile(path string) bool {
	return path != "" && !e.inv.Sites.IsWheelFile(path, nil) && e.condaPrefixOf(path) != ""
}

func (e *environment) condaPrefixOf(path string) string {
	if root, ok := e.inv.Shapes.RootOf(path); ok {
		return e.inv.Shapes.CondaPrefixOf(root)
	}
	return ""
}

func isCondas(d *pydist.Distribution) bool { return d.Installer() == "conda" }
