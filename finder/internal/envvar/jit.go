package envvar

// CUDA's variables that, when they are 1, have the driver ignore all machine code, or all PTX.
const (
	ForcePTX   = "CUDA_FORCE_PTX_JIT"
	DisablePTX = "CUDA_DISABLE_PTX_JIT"
)
