package catalog

import "slices"

// runtimes are the C and C++ runtimes. A process has one of each, and the loader chooses it.
var runtimes = []Stems{
	{"libc", "msvcrt"}, {"libm", "ucrtbase"}, {"libstdc++", "msvcp*"}, {"libgcc_s", "vcruntime*"},
	{"ld-linux*", "api-ms-*"}, {"libdl", "ext-ms-*"}, {"libpthread", "kernel32"},
	{Linux: "librt"}, {Linux: "libutil"}, {Linux: "libresolv"}, {Linux: "libmvec"},
	{Linux: "libc++"}, {Linux: "libc++abi"},
}

// IsRuntime reports whether a file name is that of a C or C++ runtime.
func IsRuntime(name string, windows bool) bool {
	split, ok := Split(name, windows)
	return ok && slices.ContainsFunc(runtimes, split.Is)
}
