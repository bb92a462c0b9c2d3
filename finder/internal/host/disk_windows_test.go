package host

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnWindowsFilesWithoutNumbersAreToldApartByPath(t *testing.T) {
	unnumbered, numbered := &syscall.ByHandleFileInformation{}, &syscall.ByHandleFileInformation{FileIndexLow: 7}
	assert.NotEqual(t, identify(`Z:\a.dll`, unnumbered), identify(`Z:\b.dll`, unnumbered))
	assert.Equal(t, identify(`Z:\a.dll`, unnumbered), identify(`z:\A.DLL`, unnumbered))
	assert.Equal(t, identify(`Z:\a.dll`, numbered), identify(`Z:\b.dll`, numbered))
}
