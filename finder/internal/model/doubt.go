package model

// Verdict is the verdict on a package.
type Verdict string

// The verdicts.
const (
	// Sound says that it was seen or proved to get all that it needs.
	Sound Verdict = "ok"
	// Unverified says that no problem is known, but that this rests on a guess.
	Unverified Verdict = "unverified"
	HasProblem Verdict = "problem"
)

// Doubt is a guess that a verdict rests on. It never makes a problem, and keeps a package from being "ok".
type Doubt struct {
	Guess Guess
	// Name is the library at stake, or empty if it is some symbols.
	Name string
	// Binary is the one that would not load, or empty if none is known not to.
	Binary string
	// Problem is what is wrong if the guess is, or nil.
	Problem *Problem
}

// Guess is why a problem may do no harm.
type Guess int

// The guesses, in the order of reports.
const (
	SeemsOptional       Guess = iota // some binaries can't be loaded, and the package may do without them
	LoadedByOwnCode                  // the loader would miss a library or a symbol, which the package may load first
	LoadedByItsUsers                 // the loader would miss a library, which the packages that use this one load
	ReachesItsOwnWay                 // it requires a library, and nothing shows how it finds that
	SuitsItsFramework                // it has no build for its framework's major, and may not need one
	AvoidsTrouble                    // a finding is about a library, which the package may never open, or may get elsewhere
	TooOldForExtra                   // a library is too old for an extra, which may not be in use
	UnderExtra                       // only an extra asks for an absent library
	OnlyNamed                        // the package names a library that it doesn't get, and may never open it
	WouldImport                      // the import's trial didn't finish
	SurvivesItsBinaries              // a binary that was offered to the loader crashed or hung
	EndsWell                         // Python crashed or hung as it exited, after the import
	IsRightlyIgnored                 // the user has a problem ignored
	WaitsForDriver                   // a binary links the driver, and there is none here to check it against
)
