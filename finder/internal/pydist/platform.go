package pydist

import (
	"strings"

	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/version"
)

// Platform is what a marker asks about. A comparison with something unknown counts as true.
type Platform struct {
	// OS and Arch are spelled as GOOS and GOARCH are.
	OS, Arch string
	// Python is such as "3.12" or "3.12.4".
	Python version.Version
	// Implementation is Python's sys.implementation.name, such as "cpython".
	Implementation string
	// Host is asked for the kernel's release, by which projects tell a Jetson. It may be nil.
	Host *host.Host
}

// variable returns the value of a marker's variable, which is "" if it is unknown.
func (p Platform) variable(name string) (value string, exists bool) {
	switch name {
	case "os_name":
		return p.byOS("posix", "nt"), true
	case "sys_platform":
		return p.byOS("linux", "win32"), true
	case "platform_system":
		return p.byOS("Linux", "Windows"), true
	case "platform_machine":
		return p.machine(), true
	case "python_version":
		return string(p.Python.Truncate(2)), true
	case "python_full_version":
		return string(p.Python), true
	case "implementation_name":
		return strings.ToLower(p.Implementation), true
	case "platform_python_implementation", "python_implementation":
		return p.implementationTitle(), true
	case "implementation_version":
		if strings.EqualFold(p.Implementation, "cpython") {
			return string(p.Python), true
		}
		return "", true
	case "platform_release":
		if p.Host != nil && p.OS == "linux" {
			return strings.TrimSpace(p.Host.Text("/proc/sys/kernel/osrelease", 256)), true
		}
		return "", true
	case "platform_version":
		return "", true
	}
	return "", false
}

func (p Platform) byOS(linux, windows string) string {
	switch p.OS {
	case "linux":
		return linux
	case "windows":
		return windows
	}
	return ""
}

func (p Platform) machine() string {
	switch p.Arch {
	case "amd64":
		return p.byOS("x86_64", "AMD64")
	case "arm64":
		return p.byOS("aarch64", "ARM64")
	}
	return ""
}

func (p Platform) implementationTitle() string {
	for _, title := range [...]string{"CPython", "PyPy"} {
		if strings.EqualFold(p.Implementation, title) {
			return title
		}
	}
	return ""
}
