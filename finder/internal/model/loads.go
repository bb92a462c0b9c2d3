package model

// Loads is how a call's loads are to be made, and how they have gone so far.
type Loads struct {
	LastWord LastWord
	// Refused are the files that the loader turned down, in the earlier plans of this call.
	Refused []LoaderRefused
}

// LastWord says what settles whether a binary loads, where no set of libraries passes our checks.
type LastWord string

// The last words.
const (
	// Reading fails the request, unless the files show that the binary loads unaided.
	Reading LastWord = ""
	// TrialLoad has the plan open the binary, and fails the request only if the loader refuses that.
	TrialLoad LastWord = "load"
	// CallersImport leaves the binary to an import that follows. Plan.PassedOver explains that, should it fail.
	CallersImport LastWord = "import"
)

// Form is what kind of module a build is.
type Form string

// The forms.
const (
	Compiled     Form = "compiled"
	InPython     Form = "python"
	NotInstalled Form = "absent"
)

// Alternative is one of several builds that do the same job. The path of one that isn't compiled is its module's name.
type Alternative struct {
	Path string
	Form Form
}

// BuildOrder is the order in which to try some builds.
type BuildOrder struct {
	// Attempts end with the build that would run here, if there is one.
	Attempts []Attempt
	// NoneRuns has each build's problem, or is nil if one would run.
	NoneRuns *Problem
}

// Attempt is one build to try.
type Attempt struct {
	Index int
	// Preload says to load its libraries first, and Late to load those that are opened late as well.
	Preload, Late bool
	// Doubt is what to tell the user if this is the build that is taken, or nil. Its reason is a NoBuildRuns.
	Doubt *Problem
	// StepsDown says that the doubt is of the GPU builds that this one replaces, and not of itself.
	StepsDown bool
}
