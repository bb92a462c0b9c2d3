package model

import "cudapathfinder/finder/internal/version"

// Trace records what a request looked at. Every explanation is rendered from it.
type Trace struct {
	// Major is the one that held for the whole request, and Preferred one that was only tried first.
	Major, Preferred Major
	// TooNew are the majors that came last, because Driver can't run them.
	TooNew []int
	Driver version.Version
	// Dropped are the majors that came last, because a GPU is too old for them.
	Dropped  []DroppedGPU
	Searches []*Search
}

// DroppedGPU is a GPU that a CUDA major no longer supports.
type DroppedGPU struct {
	CUDA int
	GPU  GPU
}

// Search is the search for one target.
type Search struct {
	Target Target
	// NeededBy is the file that wants it, or empty if it was asked for.
	NeededBy string
	Places   []*Place
}

// Place is one place that a Search came to.
type Place struct {
	Via Via
	// Where is a folder or a root. It is empty if Via led nowhere.
	Where    string
	Skipped  Skip
	Verdicts []*Weighed
}

// Via is what led to a place: a label such as "CUDA_HOME" or "sys.path", or else a relation to a file.
type Via struct {
	Label    string
	Relation Relation
}

// Relation says how a place stands to the file that a Via's label names.
type Relation int

// The relations.
const (
	Itself Relation = iota // The label is no file's name.
	BesideFile
	InstallOfFile
	RunPathOfFile
	RequiredByFile
)

// Labelled returns the Via of a variable, or of a step of the search order.
func Labelled(label string) Via { return Via{Label: label} }

// Skip says why a place wasn't searched. It is the zero value for a place that was.
type Skip struct {
	Fault PathFault
	// Err goes with CantBeRead.
	Err error
}

// Weighed is what became of one candidate.
type Weighed struct {
	Path string
	CUDA int
	// Chosen is set on a member of the plan. Otherwise Reason is why not, if it was weighed at all.
	Chosen bool
	Reason Reason
}
