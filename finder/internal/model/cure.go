package model

import (
	"slices"
	"strings"
)

// Cure is how to mend a problem by changing what is installed. It is empty where no installer can.
type Cure struct {
	// Fixes are alternatives, one for each likely CUDA major. As a rule there is one.
	Fixes []Fix
	// Commands are those fixes as sh or cmd.exe takes them.
	Commands   []string
	ForWindows bool
	// Activate names the packages that those commands activate, after any fix.
	Activate []string
	// Guess is a fix that only a trial can vouch for, and so has no command. It may be nil.
	Guess *Fix
	// Obstacle is why there is no command, or what the command leaves out. It is nil if nothing stands in the way.
	Obstacle Reason
	// Notes are worth knowing before the command is run.
	Notes []Reason
}

// StepSeparator joins the steps of a command.
const StepSeparator = " && "

// Lines returns one of the commands as a person should paste it. Windows' own PowerShell has no "&&", so there each
// step gets a line.
func (c Cure) Lines(command string) []string {
	if c.ForWindows {
		return strings.Split(command, StepSeparator)
	}
	return []string{command}
}

// Obstacles returns each thing that stands in the way.
func (c Cure) Obstacles() []Reason {
	if several, ok := c.Obstacle.(Obstacles); ok {
		return several.Each
	}
	if c.Obstacle == nil {
		return nil
	}
	return []Reason{c.Obstacle}
}

// Action is what an installer is asked to do.
type Action int

// The actions.
const (
	Install Action = iota
	Upgrade
	Reinstall
	Uninstall
)

// Fix is a change to the installed packages.
type Fix struct {
	Action Action
	// Wheels and Conda are requirements. Only one of them is set.
	Wheels, Conda []string
	// Then is a change that must follow this one.
	Then *Fix
}

// InTurn chains some fixes, less those that name nothing. It returns nil if none is left.
func InTurn(steps ...Fix) (first *Fix) {
	for _, step := range slices.Backward(steps) {
		if len(step.Wheels)+len(step.Conda) > 0 {
			step.Then = first
			first = &step
		}
	}
	return first
}

// Change is what a fix does to one package. A version is empty where the package isn't installed.
type Change struct{ Name, Before, After string }

// Installer is the tool that manages an environment.
type Installer string

// The installers.
const (
	Pip       Installer = "pip"
	UV        Installer = "uv"
	CondaTool Installer = "conda"
	Poetry    Installer = "poetry"
	Pixi      Installer = "pixi"
	PDM       Installer = "pdm"
	Pipx      Installer = "pipx"
)
