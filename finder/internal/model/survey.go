package model

// Component is one entry of the catalog, as a listing shows it.
type Component struct {
	Kind Kind
	Name string
	// Found is the copy that a request would get, or nil.
	Found *Found
	// Problem is why none of the copies will do. It is nil if there are none.
	Problem *Problem
	// Others are the rest of the copies, in the search order.
	Others []Other
}

// Other is a copy that a request would not get.
type Other struct {
	Found
	// Flaw is why no request can use it, or empty.
	Flaw string
}

// Diagnosis is all that the doctor has to say.
type Diagnosis struct {
	OS, Arch, Prefix string
	Installer        Installer
	// DriverPath is empty if there is no driver, and NewestCUDA zero if its version is unknown.
	DriverPath, DriverVersion string
	NewestCUDA                int
	// Variables are those that bear on CUDA, and are set.
	Variables  []Setting
	Components []Component
	Findings   []Finding
}

// Finding is one thing that is wrong, or worth knowing.
type Finding struct {
	// Check names the kind of finding, for programs.
	Check string
	// Remark marks what needs no action.
	Remark bool
	// Cause is one sentence, with no full stop.
	Cause  string
	Fixes  []Fix
	Advice string
}

// Problems counts the findings that are more than remarks.
func (d *Diagnosis) Problems() (count int) {
	for _, finding := range d.Findings {
		if !finding.Remark {
			count++
		}
	}
	return count
}

// Setting is a variable and its value.
type Setting struct{ Name, Value string }

// Evidence is a way in which a package shows that it wants a library.
type Evidence string

// The kinds of evidence, the firmest first.
const (
	Linked   Evidence = "linked"   // in DT_NEEDED or an import table
	Called   Evidence = "called"   // an undefined symbol that nothing linked supplies
	Named    Evidence = "named"    // a file name held as a string
	Required Evidence = "required" // in Requires-Dist
)

// Needs is what a package or a file wants of CUDA.
type Needs struct {
	// Package is the name or path that was given.
	Package string
	// CUDA is the major that it would get, or zero.
	CUDA      int
	Libraries []Need
	Installer Installer
}

// Need is one library that is wanted, and what would answer it.
type Need struct {
	// Name is the component, and File the file name that is wanted, if one is.
	Name, File string
	Driver     bool
	// Optional says that the package seems able to do without it.
	Optional bool
	// Evidence has each kind that was seen, the firmest first. By is where the first was seen.
	Evidence []Evidence
	By       string
	// One of Found and Problem is nil.
	Found   *Found
	Problem *Problem
}

// Firm reports whether a binary can't even be loaded without the library.
func (n *Need) Firm() bool { return n.Evidence[0] == Linked || n.Evidence[0] == Called }

// Unmet returns the needs whose absence is a problem. The driver's is not, since no install cures it.
func (n *Needs) Unmet() (unmet []Need) {
	for _, need := range n.Libraries {
		if need.Problem != nil && !need.Driver && !(need.Optional && need.Problem.Absent()) {
			unmet = append(unmet, need)
		}
	}
	return unmet
}
