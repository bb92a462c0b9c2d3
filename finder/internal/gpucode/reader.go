package gpucode

import (
	"slices"

	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/envvar"
	"cudapathfinder/finder/internal/fatbin"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
)

// file is a binary that holds GPU code, or whose code can't be read.
type file struct {
	*inventory.Candidate
	code fatbin.Code
	// library is the CUDA library that the file is, or is a part of. It is nil for any other file.
	library *catalog.Library
}

// contents is all the GPU code that a subject would run.
type contents struct {
	// shipped are the subject's files. Each is also in own, or if it is a bundled CUDA library, in libraries.
	shipped   []file
	own       ownCode
	libraries []library
	// soundLibrary says that a library was left out of libraries, as it has machine code for every GPU.
	soundLibrary bool
	// linksCUDA says that the subject gets a CUDA library, whose name tells the major.
	linksCUDA bool
	// major is the oldest CUDA that the subject's files and libraries show, or zero. It is left at zero where any will do.
	major int
}

// reader finds a subject's GPU code, and remembers what it has read.
type reader struct {
	inv *inventory.Inventory
	// devices has one for each GPU that is judged for.
	devices []fatbin.Device
	// mayRefuseAMajor says that some major is too new for the driver, or for a GPU.
	mayRefuseAMajor bool
	codes           map[*binfile.File]fatbin.Code
}

func newReader(inv *inventory.Inventory, gpus []model.GPU) *reader {
	r := &reader{inv: inv, codes: map[*binfile.File]fatbin.Code{}}
	newest := slices.Max(catalog.Majors())
	for _, gpu := range gpus {
		r.mayRefuseAMajor = r.mayRefuseAMajor || isDropped(newest, gpu) || !inv.Driver().Runs(newest)
		r.devices = append(r.devices, fatbin.Device{
			GPU: fatbin.Capability(gpu.Capability), CUDA: inv.Driver().CUDA(), NewestPTX: inv.Driver().NewestPTX(),
			IgnoresMachineCode: inv.Env.Value(envvar.ForcePTX) == "1", IgnoresPTX: inv.Env.AgainstPTX() != "",
		})
	}
	return r
}

func (r *reader) codeOf(c *inventory.Candidate) fatbin.Code {
	code, known := r.codes[c.File]
	if !known && r.inv.Files.IsNative(c) {
		code = fatbin.Read(c.File)
		r.codes[c.File] = code
	}
	return code
}

// withCode returns those of some binaries that hold GPU code, each once however many links lead to it.
func (r *reader) withCode(binaries []*inventory.Candidate) (files []file) {
	for _, c := range binaries {
		if code := r.codeOf(c); !code.Empty() && !slices.ContainsFunc(files, func(f file) bool { return f.File == c.File }) {
			files = append(files, file{c, code, catalog.IdentifyBundled(c.Name, r.inv.Host.Windows).Library})
		}
	}
	return files
}

// contentsOf reads the libraries only if there are GPUs to judge them for.
func (r *reader) contentsOf(subject Subject) contents {
	binaries := r.binariesOf(subject)
	held := contents{shipped: r.withCode(binaries), linksCUDA: len(subject.Libraries) > 0}
	held.own = newOwnCode(slices.DeleteFunc(slices.Clone(held.shipped), func(f file) bool { return f.library != nil }), binaries)
	for _, f := range held.shipped {
		if f.library != nil {
			held.addLibraryFile(f.Candidate, f, catalog.IsForSomeGPUs(f.library))
		}
	}
	if len(r.devices) == 0 {
		return held
	}
	for _, wanted := range subject.Libraries {
		r.addLibrary(&held, wanted)
	}
	if r.mayRefuseAMajor {
		held.major = r.oldestMajor(binaries, subject.Libraries)
	}
	return held
}

// oldestMajor takes the oldest, since a package with builds for several majors loads the one that runs.
func (r *reader) oldestMajor(binaries []*inventory.Candidate, libraries []Library) int {
	var build inventory.Build
	for _, c := range binaries {
		build.Binaries = append(build.Binaries, c.Path)
	}
	majors, _ := r.inv.BuiltFor(build)
	for _, l := range libraries {
		if major := r.inv.Files.Inspect(l.Path).CUDA; major != 0 && !l.Optional {
			majors = append(majors, major)
		}
	}
	if majors == nil {
		return 0
	}
	return slices.Min(majors)
}

// addLibrary reads a library and its parts in full only if a first look leaves some GPU in doubt.
func (r *reader) addLibrary(held *contents, wanted Library) {
	c := r.inv.Files.Inspect(wanted.Path)
	if c.ID.Library == nil {
		return
	}
	optional, all := wanted.Optional || catalog.IsForSomeGPUs(c.ID.Library), append(r.inv.Files.Parts(c), c)
	inDoubt := slices.DeleteFunc(slices.Clone(all), func(each *inventory.Candidate) bool {
		return r.inv.Files.IsNative(each) && fatbin.HasMachineCode(each.File, r.devices)
	})
	if len(r.withCode(inDoubt)) == 0 {
		held.soundLibrary = held.soundLibrary || !optional && len(inDoubt) < len(all)
		return
	}
	for _, f := range r.withCode(all) {
		held.addLibraryFile(c, f, optional)
	}
}

// binariesOf inspects a subject's files. A lone binary with no GPU code, such as a thin extension over
// libkernels.so, stands for the libraries that it brings with it.
func (r *reader) binariesOf(subject Subject) (binaries []*inventory.Candidate) {
	for _, path := range subject.Binaries {
		binaries = append(binaries, r.inv.Files.Inspect(path))
	}
	if len(binaries) != 1 || !r.codeOf(binaries[0]).Empty() {
		return binaries
	}
	if binary, problem := r.inv.ReadBinary(binaries[0].Path); problem == nil {
		for _, m := range binary.Members[1:] {
			if m.Own {
				binaries = append(binaries, m.Candidate)
			}
		}
	}
	return binaries
}

// addLibraryFile adds a file to the CUDA library that it belongs to. Findings name that library by the owner's path.
func (c *contents) addLibraryFile(owner *inventory.Candidate, f file, optional bool) {
	at := slices.IndexFunc(c.libraries, func(l library) bool { return l.files[0].library == f.library })
	if at < 0 {
		at = len(c.libraries)
		c.libraries = append(c.libraries, library{Candidate: owner, optional: optional})
	}
	c.libraries[at].files = append(c.libraries[at].files, f)
}
