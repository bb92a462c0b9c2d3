package model

// What trials show, and which Python is examined.
type (
	// ActiveEnvironment is examined in place of our own, which holds nothing of CUDA.
	ActiveEnvironment struct{ Variable, Prefix string }
	// ImportFails: an import raised or died, and the reading knows of no cause.
	ImportFails struct{ Seen Seen }
	// ImportHangs: an import was ended after some seconds.
	ImportHangs struct{ Seconds int }
	// NoTrial: the process of a trial ended before it came to the import.
	NoTrial struct{ Seen Seen }
	// LoadsFailed: the reading knows of no cause for these. IsSurvived says that the program may do without them.
	LoadsFailed struct {
		Loads      []FailedLoad
		IsSurvived bool
	}
	// NotLoadedFirst: NeededBy links a library of another package, Holder, which nothing has imported.
	NotLoadedFirst struct{ NeededBy, Name, Holder string }
	// TrialsUnmade: the packages were only read.
	TrialsUnmade struct{ Why string }
	// FatalOffer: a binary that was offered to the loader ended the process with Status, or else Hangs.
	FatalOffer struct {
		Path   string
		Status int
		Hangs  bool
	}
	// BadExit: after an import that worked, Python ended with Seen's status, or else Hangs.
	BadExit struct {
		Seen  Seen
		Hangs bool
	}
	// Unwatched: some loads went unseen. File and Error are set where Why has one.
	Unwatched struct {
		Why         WatchGap
		File, Error string
	}
	// PreloadFails: the package was tried after the preload that activate would make, and met Seen.
	PreloadFails struct{ Seen Seen }
	// RunCures: a failed load was tried under the variables of run, and worked.
	RunCures struct{}
)
