package inventory_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"cudapathfinder/finder/internal/host/hosttest"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/session/sessiontest"
)

func TestTheDriverOfWindowsOnArmServesAnEmulatedProgram(t *testing.T) {
	const system, other = `C:\Windows\System32\nvcuda.dll`, `C:\cross\nvcuda.dll`
	for _, isHybrid := range []bool{true, false} {
		m := sessiontest.Machine{Disk: hosttest.NewDisk(true), Process: &model.Process{OS: "windows", Arch: "amd64"}}
		for _, path := range []string{system, other} {
			m.Disk.Write(path, hosttest.Binary{Arch: "arm64", Hybrid: isHybrid}.PE(), false)
		}
		inv := m.Session(t).Inventory
		assert.Equal(t, isHybrid, inv.Driver().Path == system)
		assert.NotNil(t, inv.Files.Inspect(other).Flaw, "outside System32 it may be a toolkit's, on an x86-64 machine")
	}
}
