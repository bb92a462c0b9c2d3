package envvar

// CUDA's variables that, when they are 1, have the driver ignore all machine code, all PTX, or all that it must compile.
const (
	ForcePTX   = "CUDA_FORCE_PTX_JIT"
	DisablePTX = "CUDA_DISABLE_PTX_JIT"
	DisableJIT = "CUDA_DISABLE_JIT"
)

// AgainstPTX returns the variable that keeps the driver from compiling PTX, or "".
func (e Env) AgainstPTX() string {
	for _, name := range []string{DisablePTX, DisableJIT} {
		if e.Value(name) == "1" {
			return name
		}
	}
	return ""
}
