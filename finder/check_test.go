package finder_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cudapathfinder/finder"
	"cudapathfinder/finder/internal/host/hosttest"
)

func TestCheckReadsAnUnzippedWheel(t *testing.T) {
	folder, core := t.TempDir(), hosttest.Binary{Needed: []string{"cublas64_12.dll"}, GPUCode: hosttest.GPUCode("sm_90 compute_90@8.4")}
	require.NoError(t, os.Mkdir(filepath.Join(folder, "pkg-1.0.dist-info"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "pkg-1.0.dist-info", "METADATA"), []byte("Name: pkg\n"), 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "_core.pyd"), core.PE(), 0o644))

	checked, err := finder.Finder{Search: finder.Search{GPUs: []string{"sm_90"}}}.Check(folder)
	require.NoError(t, err)
	hopper := finder.GPUVerdict{GPU: finder.GPU{Name: "sm_90", Capability: finder.Capability{Major: 9}}, Runs: "yes"}
	assert.False(t, checked.OK())
	assert.Equal(t, []string{"nvidia-cublas-cu12"}, checked.Requires)
	assert.Equal(t, []finder.GPUVerdict{hopper}, checked.Verdicts)
	assert.Equal(t, hopper, checked.Served[0])
	assert.Equal(t, []string{"cublas64_12.dll"}, checked.Exclude)
	assert.Contains(t, checked.Findings[0].Cause, "cublas64_12.dll, linked by _core.pyd, needs nvidia-cublas-cu12")
}
