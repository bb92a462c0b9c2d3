package model

// What trials show, and which Python is examined.
type (
	// ActiveEnvironment is examined in place of our own, which holds nothing of CUDA.
	ActiveEnvironment struct{ Variable, Prefix string }
)
