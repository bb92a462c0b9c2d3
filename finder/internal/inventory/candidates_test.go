package inventory_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/session/sessiontest"
)

func TestTheDriversOtherLibrariesAreFoundBesideIt(t *testing.T) {
	const driver = "/opt/driver/libcuda.so.1"
	for how, reach := range map[string]func(m *sessiontest.Machine){
		"an override": func(m *sessiontest.Machine) { m.Setenv("CUDAPATHFINDER_LIB_CUDA", driver) },
		"a link":      func(m *sessiontest.Machine) { m.Disk.Link(sessiontest.System+"/libcuda.so.1", driver) },
		"a load":      func(m *sessiontest.Machine) { m.Load(driver) },
	} {
		for name, file := range map[string]string{
			"libnvcuvid.so.1": "libnvcuvid.so.1", "nvenc": "libnvidia-encode.so.1", "nvof": "libnvidia-opticalflow.so.1",
		} {
			m := sessiontest.New()
			m.Plain(driver)
			path := m.Plain("/opt/driver/" + file)
			_, problem := m.Session(t).Find(model.Library, name)
			require.NotNil(t, problem, "no search leads there")
			reach(m)
			found, problem := m.Session(t).Find(model.Library, name)
			require.Nil(t, problem, how, name)
			assert.Equal(t, path, found.Path, how)
		}
	}
}
