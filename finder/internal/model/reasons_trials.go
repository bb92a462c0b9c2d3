package model

// What trials show, and which Python is examined.
type (
	// ActiveEnvironment is examined in place of our own. Which is a clause that says why.
	ActiveEnvironment struct{ Prefix, Which string }
	// ImportFails: an import raised or died, and the reading knows of no cause.
	ImportFails struct {
		Seen Seen
		// MayFollow says that its package has another problem.
		MayFollow bool
	}
	// LoadsFailed: the reading knows of no cause for these. IsSurvived says that the program may do without them.
	LoadsFailed struct {
		Loads      []FailedLoad
		IsSurvived bool
	}
	// NotLoadedFirst: NeededBy links a library of another package, Holder, which nothing has imported.
	NotLoadedFirst struct{ NeededBy, Name, Holder string }
)
