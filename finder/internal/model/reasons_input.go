package model

// Reasons why a request is turned down before any search.
type (
	// OverLimit: Subject, if there is one, is past a limit.
	OverLimit struct {
		Limit   Limit
		Subject string
		Max     int
	}
	// BadMajor: an argument or a variable holds no CUDA major.
	BadMajor struct{ Setting, Value string }
	// BadPreference: an argument or a variable is neither "wheels" nor "system".
	BadPreference struct{ Setting, Value string }
	// BadRange: what follows a name is no PEP 440 range, or if Err is nil, one that no version is in.
	BadRange struct {
		Name string
		Err  error
	}
	// EmptyName: a component's or a package's name is empty.
	EmptyName struct{ OfPackage bool }
	// PathAsName: a path was given where a name belongs.
	PathAsName struct{ Name string }
	// RelativePath: a path was given that is not absolute.
	RelativePath struct{ Path string }
	// NoSuchName: the catalog has no such name of that kind.
	NoSuchName struct {
		Kind Kind
		Name string
	}
	// NoSuchChoice: a value is not among those that a key of the request allows.
	NoSuchChoice struct {
		Of    Choice
		Value string
	}
	// NoSuchPackage: a name is no module, distribution or file.
	NoSuchPackage struct{ Name string }
	// NotInWheels: components to bundle are in no installed wheel. Supplied are those that are.
	NotInWheels struct{ Names, Supplied []string }
)

// Choice is a key of a request whose value is one of a few.
type Choice int

// The choices.
const (
	OfKinds Choice = iota
	OfOperations
	OfCommands
	OfShells
)

// Reasons why cudapathfinder itself could not do its work.
type ()
