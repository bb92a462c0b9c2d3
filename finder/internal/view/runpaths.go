package view

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/ldso"
)

// runPaths says which libraries the installed packages find through run paths of their own. The library
// path outranks a DT_RUNPATH, so a view must know whose copy it would hide.
type runPaths struct {
	inv *inventory.Inventory
	// users has the binaries that search each folder.
	users map[string][]runPathUser
	// folders has the folders that hold each library's name.
	folders map[string][]string
}

// runPathUser is a binary with a run path, which is a package's own or which that package brings in.
type runPathUser struct {
	pkg, path string
	file      *binfile.File
	runPath   ldso.RunPath
}

// claim is a package's use of one copy of a library.
type claim struct {
	pkg, path string
	// firm says that it is through DT_RPATH, which no view outranks.
	firm bool
}

// readRunPaths reads the named packages, the program, and every installed package, since any may be imported.
func readRunPaths(inv *inventory.Inventory, purpose Purpose) *runPaths {
	r := &runPaths{inv, map[string][]runPathUser{}, map[string][]string{}}
	if inv.Host.Windows { // There PATH comes last.
		return r
	}
	for _, name := range purpose.Packages {
		if named, _ := inv.Packages.Locate(name, purpose.Cwd); named != nil {
			r.addPackage(name, named.Binaries)
		}
	}
	if program := locateProgram(inv, purpose); program != "" {
		r.addPackage(purpose.Program, []string{program})
	}
	for _, d := range installedPackages(inv) {
		r.addPackage(d.Name(), inv.Packages.BinariesOf(d))
	}
	return r
}

// locateProgram returns the real file of the command, whose folder is its $ORIGIN, or "".
func locateProgram(inv *inventory.Inventory, purpose Purpose) string {
	h, dirs := inv.Host, inv.Env.Folders("PATH")
	switch {
	case h.IsAbs(purpose.Program):
		return h.Real(purpose.Program)
	case strings.Contains(purpose.Program, "/"):
		dirs = []string{purpose.Cwd}
	}
	for _, dir := range dirs {
		if path := h.Join(dir, purpose.Program); h.IsAbs(dir) && h.IsFile(path) {
			return h.Real(path)
		}
	}
	return ""
}

// addPackage adds some binaries, and the libraries that they link through their run paths.
func (r *runPaths) addPackage(pkg string, binaries []string) {
	seen := map[*binfile.File]bool{}
	for _, path := range binaries {
		file := r.inv.ReadNative(path)
		if file == nil || seen[file] {
			continue
		}
		if closure, _ := r.inv.Loader.ClosureOf(path, file, ldso.Walk{RunPathsOnly: true}); closure != nil {
			for _, object := range closure.Objects {
				if object.File != nil && !seen[object.File] {
					seen[object.File] = true
					r.addUser(runPathUser{pkg, r.inv.Tidy(object.Path), object.File, object.RunPath})
				}
			}
		}
	}
}

func (r *runPaths) addUser(user runPathUser) {
	user.runPath.Folders = r.addFolders(user.runPath.Folders)
	for _, dir := range user.runPath.Folders {
		r.users[dir] = append(r.users[dir], user)
	}
}

// addFolders lists the folders that are new, and returns them all without repeats or "..".
func (r *runPaths) addFolders(dirs []string) (clean []string) {
	for _, dir := range dirs {
		dir = r.inv.Host.WithoutDots(dir)
		if slices.Contains(clean, dir) {
			continue
		}
		clean = append(clean, dir)
		if r.users[dir] == nil {
			names, _ := r.inv.Host.List(dir)
			for _, name := range names {
				r.folders[name] = append(r.folders[name], dir)
			}
		}
	}
	return clean
}

// folderFor returns the first folder of a binary's run path that holds a name, or "".
func (r *runPaths) folderFor(user runPathUser, name string) string {
	for _, dir := range user.runPath.Folders {
		if slices.Contains(r.folders[name], dir) {
			return dir
		}
	}
	return ""
}

// claimsOn returns the copies of a name that packages get by themselves. A stub is no copy worth keeping.
func (r *runPaths) claimsOn(name string) (claims []claim) {
	for _, dir := range r.folders[name] {
		for _, user := range r.users[dir] {
			c := claim{user.pkg, r.inv.Host.Join(dir, name), user.runPath.First}
			if !slices.Contains(claims, c) && r.inv.Host.IsFile(c.path) && !r.inv.Files.IsStub(c.path) && r.folderFor(user, name) == dir && r.opens(user, dir, name) {
				claims = append(claims, c)
			}
		}
	}
	return claims
}

// opens reports whether a binary may open a library on its run path. A path into site-packages is there
// on purpose, and JAX, for one, puts the names together at run time. Any other, such as /usr/local/cuda/lib64,
// counts only for the names that the binary holds.
func (r *runPaths) opens(user runPathUser, dir, name string) bool {
	path := r.inv.Host.Join(dir, name)
	return slices.Contains(user.file.Needed, name) || r.inv.Sites.IsWheelFile(path, nil) || r.inv.Packages.OwnerOf(path) != nil ||
		!user.runPath.First && r.inv.Mentions(user.path, name)
}

// hiddenBy returns the claims that a copy of a name would outrank, if it were on the library path.
func (r *runPaths) hiddenBy(name, path string) []claim {
	return slices.DeleteFunc(r.claimsOn(name), func(c claim) bool { return c.firm || r.inv.Host.Same(c.path, path) })
}
