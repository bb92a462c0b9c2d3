package model

import (
	"strings"

	"cudapathfinder/finder/internal/version"
)

// Process is all that is known of the process that asks. Its fields are described at finder.Process.
type Process struct {
	OS, Arch   string
	Env        []string
	Loaded     []Loaded
	LoaderPath []string
	Self       string
	Python     *Python
}

// Python describes the interpreter that asks.
type Python struct {
	Path               []string
	Prefix, BasePrefix string
	Version            version.Version
	Implementation     string
	// Executable is known only to the commands. Launcher is the interpreter that the user ran, if that
	// has handed the command over to this one, which then may lack cudapathfinder.
	Executable, Launcher string
}

// Loaded is a library that is in the process. Its name is its SONAME, or on Windows its file name.
type Loaded struct{ Name, Path string }

// Windows reports whether the process runs on Windows.
func (p *Process) Windows() bool { return p.OS == "windows" }

// Getenv returns a variable's value exactly as it is set, or "". Package envvar tidies values.
func (p *Process) Getenv(name string) string {
	value, _ := p.LookupEnv(name)
	return value
}

// LookupEnv is Getenv for a variable that means something when it is set but empty.
func (p *Process) LookupEnv(name string) (value string, isSet bool) {
	for _, entry := range p.Env {
		if len(entry) > len(name) && entry[len(name)] == '=' && p.SameName(entry[:len(name)], name) {
			return entry[len(name)+1:], true
		}
	}
	return "", false
}

// SameName compares the names of two variables or two files, as the process's system does.
func (p *Process) SameName(a, b string) bool {
	return a == b || p.Windows() && strings.EqualFold(a, b)
}
