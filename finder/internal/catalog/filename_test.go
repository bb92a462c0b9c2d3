package catalog

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestIdentifyReadsTheMajorFromTellingNamesOnly(t *testing.T) {
	for _, c := range []struct {
		file, library string
		windows, part bool
		cuda          int
	}{
		{file: "libcudart.so.11.0", library: "cudart", cuda: 11},
		{file: "libcudart.so.14", library: "cudart", cuda: 14},
		{file: "libcufft.so.11", library: "cufft", cuda: 12},
		{file: "libcusolver.so.11", library: "cusolver"},
		{file: "libnvvm.so", library: "nvvm"},
		{file: "libcupti.so.2025.2.1", library: "cupti"},
		{file: "libcudnn_cnn.so.9", library: "cudnn", part: true},
		{file: "NVRTC64_120_0.DLL", windows: true, library: "nvrtc", cuda: 12},
		{file: "nvrtc-builtins64_135.dll", windows: true, library: "nvrtc", part: true, cuda: 13},
		{file: "cupti64_2099.1.0.dll", windows: true, library: "cupti"},
		{file: "cublasLt64_13.dll", windows: true, library: "cublasLt", cuda: 13},
	} {
		id := Identify(c.file, c.windows)
		require.NotNil(t, id.Library, c.file)
		assert.Equal(t, c.library, id.Library.Name, c.file)
		assert.Equal(t, c.part, id.Part, c.file)
		assert.Equal(t, c.cuda, id.CUDA(), c.file)
	}
}

func TestIdentifyRefusesLookAlikes(t *testing.T) {
	for _, name := range []string{"libnvrtc.alt.so.12", "libcudart-9d8f2a1c.so.12", "libcublas.so.12.bak", "libcublas.so."} {
		assert.Nil(t, Identify(name, false).Library, name)
	}
	assert.Nil(t, Identify("nvrtc64_120_0.alt.dll", true).Library)
}
