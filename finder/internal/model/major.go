package model

// Major is a CUDA major, such as 12, and the reason for it. The zero value leaves the major open.
type Major struct {
	Number int
	By     Decider
	// Subject names the decider: a file, a package or a variable.
	Subject string
	// Link is the file name through which a binary decided.
	Link string
}

// Decider is what settled a major.
type Decider int

// The deciders, the strongest first.
const (
	Undecided     Decider = iota
	ByArgument            // cuda= or --cuda
	ByFileName            // libcublas.so.12 was asked for
	ByBinary              // a binary links such a name
	ByBeside              // beside= is of that major
	ByPackage             // the package that a command was given is built for it
	ByVariable            // CUDAPATHFINDER_CUDA
	ByCaller              // the package that made the call is built for it
	ByLoaded              // the first CUDA library in the process is of it
	BySearchOrder         // the first copy that was found is of it
)

// IsOneBinarys reports whether a single binary links both majors. No install cures that.
func (c MajorConflict) IsOneBinarys() bool {
	return c.First.By == ByBinary && c.Second.By == ByBinary && c.First.Subject == c.Second.Subject
}
