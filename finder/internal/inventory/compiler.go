package inventory

import "cudapathfinder/finder/internal/model"

// Compiler is nvcc and the pieces that it works with. One that is absent is the zero value.
type Compiler struct{ NVCC, PTXAS, NVVM, RuntimeHeaders, CompilerHeaders model.ToolchainPiece }

// Mismatch returns the first pair of pieces that are known not to work together, or nil.
func (c Compiler) Mismatch() model.Reason {
	for _, other := range []model.ToolchainPiece{c.RuntimeHeaders, c.CompilerHeaders, c.PTXAS} {
		if c.NVCC.Differs(other) {
			return model.CompilerMismatch{Compiler: c.NVCC, Other: other}
		}
	}
	if c.NVVM.Differs(c.PTXAS) && c.NVVM.Release.Compare(c.PTXAS.Release) > 0 { // ptxas takes an older NVVM's PTX.
		return model.AssemblerMismatch{NVVM: c.NVVM, PTXAS: c.PTXAS}
	}
	return nil
}
