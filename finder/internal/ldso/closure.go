package ldso

import (
	"cmp"
	"strings"

	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/model"
)

// Closure is a binary, and all that loading it brings in.
type Closure struct {
	// Objects are in the loader's order, breadth first. The first is the binary.
	Objects []*Object
	// Missing are the names that nothing supplies.
	Missing []Link

	named map[string]*Object
	paths host.Paths
}

// Object is one file of a Closure.
type Object struct {
	Path string
	// File is nil if it can't be parsed.
	File *binfile.File
	// NeededBy is the first object that links it, or nil for the binary itself.
	NeededBy *Object
	RunPath  RunPath
	// Loaded says that it is in the process already, and so is all that it links.
	Loaded bool
	// Aided says that the loader would not find it, so it must be loaded beforehand.
	Aided bool

	depth int
}

// Link is one name among an object's dependencies.
type Link struct {
	NeededBy *Object
	Name     string
}

// Walk says how to follow a binary's dependencies. The zero value goes where the loader would, and leaves
// out the names that give it no choice.
type Walk struct {
	// Whole follows those names too, and goes on through loaded libraries, since all of them supply symbols.
	Whole bool
	// RunPathsOnly keeps to the files' own run paths, and so to what a package has brought with it.
	RunPathsOnly bool
	// Preloaded has the files that count as loaded beside the process's own.
	Preloaded Preloaded
	// Mapped has the files that the loader was seen to choose, which stand in for its search.
	Mapped Preloaded
	// Aid, if it is set, returns a file for a name that the loader can't find, or "".
	Aid func(Link) string
}

// Preloaded has the paths of libraries by the names that the loader knows them by, as Paths.Fold spells those.
type Preloaded map[string]string

// Add takes in the names that are still free.
func (p Preloaded) Add(other Preloaded) {
	for name, path := range other {
		p[name] = cmp.Or(p[name], path)
	}
}

// ClosureOf follows a binary's dependencies. It is the only walk of them.
func (l *Loader) ClosureOf(path string, file *binfile.File, walk Walk) (*Closure, *model.Problem) {
	c := &Closure{named: map[string]*Object{}, paths: l.host.Paths}
	c.add(&Object{Path: path, File: file, RunPath: l.RunPathOf(path, file)})
	for i := 0; i < len(c.Objects); i++ {
		object := c.Objects[i]
		if object.depth > model.MaxDepth || i > model.MaxLinked {
			return nil, model.PastLimit(model.OnLinked, path, model.MaxLinked)
		}
		if object.File == nil || object.Loaded && !walk.Whole {
			continue
		}
		for _, name := range object.File.Needed {
			if _, seen := c.named[c.paths.Fold(name)]; !seen && (walk.Whole || !l.LeavesNoChoice(name)) {
				link := Link{object, name}
				c.answer(link, l.open(link, walk))
			}
		}
	}
	return c, nil
}

// LeavesNoChoice reports whether a needed name is the loader's alone: a runtime such as libc, or a path.
func (l *Loader) LeavesNoChoice(name string) bool {
	return name == "" || catalog.IsRuntime(name, l.host.Windows) || strings.ContainsAny(name, `/\`)
}

// open returns the object that a link leads to, or nil.
func (l *Loader) open(link Link, walk Walk) *Object {
	object := &Object{NeededBy: link.NeededBy, depth: link.NeededBy.depth + 1}
	object.Path, object.Loaded = l.locate(link, walk)
	if object.Path == "" && walk.Aid != nil {
		object.Path, object.Aided = walk.Aid(link), true
	}
	if object.Path == "" {
		return nil
	}
	object.File, _ = l.Read(object.Path)
	object.RunPath = l.RunPathOf(object.Path, object.File).Under(link.NeededBy.RunPath)
	return object
}

func (l *Loader) locate(link Link, walk Walk) (path string, isLoaded bool) {
	if walk.RunPathsOnly {
		return l.OnRunPath(link.Name, link.NeededBy.RunPath), false
	}
	if loaded, ok := l.Holder(link.Name); ok {
		return l.host.Clean(loaded.Path), true
	}
	if path := walk.Preloaded[l.host.Fold(link.Name)]; path != "" {
		return path, true
	}
	if path := walk.Mapped[l.host.Fold(link.Name)]; path != "" {
		return path, link.NeededBy.Loaded
	}
	if strings.Contains(link.Name, "/") {
		return l.byPath(link), link.NeededBy.Loaded
	}
	return l.Find(link.Name, link.NeededBy.RunPath), link.NeededBy.Loaded
}

// byPath returns the file of a needed name that is a path, or "".
func (l *Loader) byPath(link Link) string {
	if path, _ := l.expand(link.Name, l.host.Dir(link.NeededBy.Path)); path != "" && l.host.Exists(path) {
		return path
	}
	return ""
}

func (c *Closure) answer(link Link, object *Object) {
	c.named[c.paths.Fold(link.Name)] = object
	if object != nil {
		c.add(object)
	} else if !link.NeededBy.Loaded {
		c.Missing = append(c.Missing, link)
	}
}

// add also files an object under its SONAME, which the loader matches whatever the file is called.
func (c *Closure) add(object *Object) {
	c.Objects = append(c.Objects, object)
	if object.File != nil && object.File.SOName != "" {
		if _, isTaken := c.named[object.File.SOName]; !isTaken {
			c.named[object.File.SOName] = object
		}
	}
}

// AsPreloaded returns the files that a load of the closure leaves in the process.
func (c *Closure) AsPreloaded() Preloaded {
	preloaded := Preloaded{}
	for name, object := range c.named {
		if object != nil {
			preloaded[name] = object.Path
		}
	}
	return preloaded
}

// Named returns the object that a needed name leads to, or nil.
func (c *Closure) Named(name string) *Object { return c.named[c.paths.Fold(name)] }
