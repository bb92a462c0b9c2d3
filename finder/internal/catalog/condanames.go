package catalog

import "strings"

// IsCondaPackage reports whether a name on conda-forge is that of one of CUDA's own packages, or of conda's
// stand-in for the driver.
func IsCondaPackage(name string) bool {
	for p := range Packages {
		if name != "" && (name == p.Conda || name == p.CondaDev) {
			return true
		}
	}
	return name == condaToolkit || name == "cudnn" || name == "__cuda" || strings.HasPrefix(name, "cuda-") || strings.HasPrefix(name, "nsight-")
}
