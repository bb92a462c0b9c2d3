package model

// Limits on a request. Each is far above real use; past one, the request is refused.
const (
	MaxNames       = 1024
	MaxNameLength  = 255
	MaxPathLength  = 32 << 10
	MaxPathEntries = 10_000
	// MaxDepth bounds a chain of dependencies.
	MaxDepth = 64
	// MaxTries bounds the copies and dependencies that are weighed for one plan.
	MaxTries = 50_000
)
