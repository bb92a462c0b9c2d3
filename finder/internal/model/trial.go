package model

import "strings"

// CuInitAnswer is what the driver did when a process with the user's environment started it.
type CuInitAnswer struct {
	// Unloadable is the loader's words, if the library can't be opened or lacks cuInit.
	Unloadable string
	// Answered says that cuInit returned. Otherwise TimedOut and Status tell what happened.
	Answered bool
	Code     int
	// Name is cuGetErrorName's for the code, if the driver has that function.
	Name string
	// Devices is cuDeviceGetCount's answer, or -1.
	Devices  int
	TimedOut bool
	// Status is how the process ended. On Linux a negative one is a signal.
	Status int
}

// LoadFault is why the loader gave up.
type LoadFault int

// The faults.
const (
	// Untold: the loader didn't say, as Windows' never does.
	Untold LoadFault = iota
	// NoFile: it opened no file for Library. The file is absent or is no library, or the program only asked whether it was loaded.
	NoFile
	// Unmappable: it found Library, and couldn't map it.
	Unmappable
	// NoSymbol: nothing defines the Symbol that NeededBy uses.
	NoSymbol
	// NoVersion: Library lacks the Version that NeededBy uses.
	NoVersion
)

// FailedLoad is a load that the loader gave up.
type FailedLoad struct {
	// Asker is the binary or the Python file that asked. It is empty for a program's own start.
	Asker string
	// Name is the bare name or the path that was asked for.
	Name  string
	Fault LoadFault
	// Library is the name or the path at fault, and NeededBy the file that wanted it. Either may be unknown.
	Library, NeededBy string
	Symbol, Version   string
	// Said is the loader's own words, where the trial could hear them.
	Said string
}

// Seen is the error that a trial met: a failed import, a failed load, or the one beneath the other.
type Seen struct {
	// Module is the import that failed. It is empty if the package hid the failed load, or a command made it.
	Module string
	// Raised is the import's exception and then its causes. With none the process died, of Status.
	Raised []string
	// RaisedAt is the file and line that the exception left, or empty.
	RaisedAt  string
	Status    int
	LastWords string
	Load      *FailedLoad
}

// ErrorText returns all the words of the import's error.
func (s Seen) ErrorText() string {
	if s.Raised == nil {
		return s.LastWords
	}
	return strings.Join(s.Raised, "\n")
}

// AbsentModule returns the top-level module for want of which the import failed, or "".
func (s Seen) AbsentModule() string {
	rest, isAbsent := strings.CutPrefix(s.ErrorText(), "ModuleNotFoundError: No module named '")
	if name, _, _ := strings.Cut(rest, "'"); isAbsent && !strings.Contains(name, ".") {
		return name
	}
	return ""
}

// WatchedCommand is how the user's own command ended.
type WatchedCommand struct {
	// Status is negative for a signal, on Linux.
	Status int
	// FailedLoads counts those that were more than probes.
	FailedLoads int
	// IsWatched says that some process of it told of its loads, and HasGaps that others are known not to have.
	IsWatched, HasGaps bool
}

// Works reports whether cuInit was called, and succeeded.
func (a *CuInitAnswer) Works() bool { return a.Returned(0) }

// Returned reports whether cuInit was called, and returned a code.
func (a *CuInitAnswer) Returned(code int) bool { return a != nil && a.Answered && a.Code == code }
