package model

// Demand is what one installed package asks of a wheel.
type Demand struct {
	By Release
	// Requirement is as pip takes it. It is empty if the package declares none, but its binaries use the wheel.
	Requirement string
	// Extra is the package's extra that has the requirement, or empty.
	Extra string
	// Through is the release of cuda-toolkit that passes it on, as a requirement, or empty.
	Through string
}

// Reasons why a cure has no command, or only one that leaves something out.
type (
	// Obstacles are several of the reasons below.
	Obstacles struct{ Each []Reason }
	// VersionConflict: no release of a wheel is what is needed, and also meets every demand.
	VersionConflict struct {
		// Needed is a requirement, and For the packages that need it, if any are known.
		Needed  string
		For     []string
		Demands []Demand
	}
	// WouldOverwrite: a wheel has the same files as Other. Demands are those on Other.
	WouldOverwrite struct {
		Wheel string
		// PulledBy is the wheel that is needed, if that only requires Wheel.
		PulledBy string
		For      []string
		Other    string
		Demands  []Demand
	}
	// BothInUse: two installed wheels have the same files, and neither can go.
	BothInUse struct {
		First, Second     string
		OnFirst, OnSecond []Demand
	}
	// NoWheel: no wheel has a target, for this major and platform.
	NoWheel struct {
		Target Target
		// CUDA is the major, or zero if that is not known.
		CUDA int
		// Conda is the conda-forge package that has it, unless the command installs that.
		Conda string
	}
	// NotFromIndex: a damaged package didn't come from an index, so no command can fetch it again.
	NotFromIndex struct{ Package Release }
	// CantActivate: packages need activating in another Python's environment, and no command for that can be given.
	CantActivate struct {
		Packages []string
		Python   string
		// IsInstalled says whether that Python has cudapathfinder.
		IsInstalled bool
	}
)

// Notes on a cure.
type ()
