// Package envvar reads environment variables as people really set them: in .env files, IDEs and
// cmd.exe, where no shell removes quotes or expands "~".
package envvar

import (
	"strings"

	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/model"
)

// Our own variables. The PyInstaller hook reads Bundle, and the gate reads Engine and checks Timeout.
const (
	Major   = "CUDAPATHFINDER_CUDA"
	Prefer  = "CUDAPATHFINDER_PREFER"
	Roots   = "CUDAPATHFINDER_ROOTS"
	Debug   = "CUDAPATHFINDER_DEBUG"
	Bundle  = "CUDAPATHFINDER_BUNDLE"
	Engine  = "CUDAPATHFINDER_ENGINE"
	Timeout = "CUDAPATHFINDER_TIMEOUT"
	GPU     = "CUDAPATHFINDER_GPU"
	Driver  = "CUDAPATHFINDER_DRIVER"
)

// CUDA's variables that choose among the GPUs.
const (
	VisibleDevices = "CUDA_VISIBLE_DEVICES"
	DeviceOrder    = "CUDA_DEVICE_ORDER"
)

// Override returns the variable that names the one permitted copy of a library.
func Override(name string) string {
	return "CUDAPATHFINDER_LIB_" + strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToUpper(name))
}

// Env is the variables of one process.
type Env struct {
	host    *host.Host
	process *model.Process
}

// New returns a process's variables. The disk tells whether a path needs tidying.
func New(h *host.Host, process *model.Process) Env { return Env{h, process} }

// Value returns a variable without the spaces, quotes and carriage return around it, or "".
func (e Env) Value(name string) string { return strings.Trim(e.process.Getenv(name), " \t\r\n\"'") }

// IsSet reports whether a variable has a value.
func (e Env) IsSet(name string) bool { return e.Value(name) != "" }

// IsOn reports whether a switch is set to anything but a word for "no".
func (e Env) IsOn(name string) bool {
	switch strings.ToLower(e.Value(name)) {
	case "", "0", "false", "no", "off":
		return false
	}
	return true
}

// LibraryPath returns the name of the variable through which users steer the loader.
func (e Env) LibraryPath() string {
	if e.host.Windows {
		return "PATH"
	}
	return "LD_LIBRARY_PATH"
}

// Entries splits a search path as the system does. Its empty and relative entries are kept.
func (e Env) Entries(name string) []string {
	value := e.process.Getenv(name)
	if value == "" {
		return nil
	}
	// One more than the limit is enough to see that a list is past it.
	entries := strings.SplitN(value, e.host.ListSeparator(), model.MaxPathEntries+1)
	if e.host.Windows {
		for i, entry := range entries {
			entries[i] = unquote(entry)
		}
	}
	return entries
}

// Folders returns the absolute entries of a search path.
func (e Env) Folders(name string) (dirs []string) {
	for _, entry := range e.Entries(name) {
		if e.host.IsAbs(entry) {
			dirs = append(dirs, e.host.Clean(entry))
		}
	}
	return dirs
}
