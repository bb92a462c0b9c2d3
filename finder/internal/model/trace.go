package model

// Trace records what a request looked at. Every explanation is rendered from it.
type Trace struct {
	// Notes are the decisions that hold for the whole request, such as its major.
	Notes []string
	Hunts []*Hunt
}

// Hunt is the search for one thing.
type Hunt struct {
	Want string
	// NeededBy is the file that wants it, or empty if it was asked for.
	NeededBy string
	Looks    []*Look
}

// Look is one place that a Hunt came to.
type Look struct {
	// Via is what led there: a variable, "sys.path", "already loaded".
	Via string
	// Where is a folder or a root. It is empty if Via led nowhere.
	Where string
	// Skipped says why the place wasn't searched.
	Skipped  string
	Verdicts []*Verdict
}

// Verdict is what became of one candidate.
type Verdict struct {
	Path string
	CUDA int
	// Chosen is set on a member of the plan. Otherwise Reason is why not, if it was weighed at all.
	Chosen bool
	Reason string
}

// NotSet is why a variable with no value is skipped.
const NotSet = "not set"
