package model

import (
	"cmp"
	"strconv"

	"cudapathfinder/finder/internal/version"
)

// Capability is a GPU's compute capability, such as 8.6.
type Capability struct{ Major, Minor int }

// String returns a text such as "8.6".
func (c Capability) String() string { return strconv.Itoa(c.Major) + "." + strconv.Itoa(c.Minor) }

// Target returns nvcc's name for the capability, such as "sm_86".
func (c Capability) Target() string { return "sm_" + strconv.Itoa(10*c.Major+c.Minor) }

// GPU is one GPU that a program here would see.
type GPU struct {
	// Name is the driver's, or for a given GPU its target, such as "sm_86".
	Name       string
	Capability Capability
	// Given says that the user named it, to have an answer for another machine.
	Given bool
	// Guessed says that CUDA_VISIBLE_DEVICES may mean another of the machine's GPUs, of another capability.
	Guessed bool
}

// GivenMachine is what the user says of another machine. Either field may be empty.
type GivenMachine struct {
	GPUs   []Capability
	Driver version.Version
}

// NVMLAnswer is what NVML said. Its fields are described at finder.NVMLAnswer.
type NVMLAnswer struct {
	Driver string
	CUDA   int
	GPUs   []NVMLDevice
	Error  int
}

// NVMLDevice is one GPU as NVML lists it. A value that NVML withholds is empty.
type NVMLDevice struct {
	Name, Capability, UUID string
	// Error is NVML's code, if it gives no handle for the GPU.
	Error int
}

// AskNVML runs the NVML at a path. However that fails, the answer has no driver and no GPUs.
type AskNVML func(path string) NVMLAnswer

// Compare orders capabilities, the oldest first.
func (c Capability) Compare(other Capability) int {
	return cmp.Or(cmp.Compare(c.Major, other.Major), cmp.Compare(c.Minor, other.Minor))
}
