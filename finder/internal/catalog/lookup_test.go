package catalog

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"cudapathfinder/finder/internal/model"
)

func TestBitcodeForOneGPU(t *testing.T) {
	for _, name := range []string{"nvshmem_device_sm_80", "libnvshmem_device_sm_80.bc"} {
		assert.Equal(t, "libnvshmem_device_sm_80.bc", EntryFor(model.Bitcode, name, false).Linux)
	}
	for _, name := range []string{"nvshmem_device_sm_", "nvshmem_device_sm_x", "other_sm_80"} {
		assert.Nil(t, EntryFor(model.Bitcode, name, false), name)
	}
}
