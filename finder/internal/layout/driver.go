package layout

import (
	"strings"

	"cudapathfinder/finder/internal/model"
)

// WSLDriverFolder holds the only driver that works under WSL.
const WSLDriverFolder = "/usr/lib/wsl/lib"

// driverStages leave out wheels, conda and toolkits: the driver must be the kernel module's own.
var driverStages = []stage{
	(*Layout).driverPath, (*Layout).wslDriver, (*Layout).loaderCache, (*Layout).loaderFolders, (*Layout).driverFolders,
}

func (l *Layout) driverPath(want Want) []*Install {
	if l.host.Windows {
		return nil
	}
	return l.libraryPath(want)
}

func (l *Layout) wslDriver(Want) []*Install {
	if l.host.Windows || !l.host.IsDir(WSLDriverFolder) {
		return nil
	}
	return l.remember("wsl", func() []*Install { return []*Install{Folder(model.System, "WSL", WSLDriverFolder)} })
}

func (l *Layout) driverFolders(Want) []*Install {
	return l.remember("driver", func() (installs []*Install) {
		multiarch := "/usr/lib/" + l.triplet()
		folders := []string{
			"/run/opengl-driver/lib",                    // NixOS
			multiarch + "/nvidia", multiarch + "/tegra", // Jetson
			multiarch + "/nvidia/current",                      // Debian
			"/usr/local/nvidia/lib64", "/usr/local/nvidia/lib", // Kubernetes and older container runtimes
			"/usr/lib64-nvidia",    // Colab
			"/.singularity.d/libs", // Apptainer
		}
		if l.host.Windows {
			folders = []string{l.host.Join(l.programFiles(), "NVIDIA Corporation/NVSMI")}
		}
		for _, dir := range folders {
			installs = append(installs, Folder(model.System, "driver folders", dir))
		}
		return installs
	})
}

// KernelDriverVersion returns the version of NVIDIA's kernel module, or "".
func (l *Layout) KernelDriverVersion() string {
	if l.host.Windows {
		return ""
	}
	for _, path := range []string{"/sys/module/nvidia/version", "/proc/driver/nvidia/version"} {
		for word := range strings.FieldsSeq(l.host.Text(path, 4096)) {
			if IsDriverVersion(word) {
				return word
			}
		}
	}
	return ""
}

// IsDriverVersion tells "570.133.20" from a SONAME's number, or the "1.1" of WSL and Jetson.
func IsDriverVersion(text string) bool {
	return LeadingNumber(text) >= 100 && strings.Trim(text, "0123456789.") == ""
}
