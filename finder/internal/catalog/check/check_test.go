package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type index map[string][]string

func (i index) list(requirement string, _ bool) (wheel, error) {
	files, ok := i[requirement]
	if !ok {
		return wheel{}, errors.New("no such wheel")
	}
	return wheel{name: requirement, files: files}, nil
}

func TestReport(t *testing.T) {
	for _, c := range []struct {
		about  string
		target target
		name   string
		index  index
		wrong  int
		says   string
	}{
		{
			"every kind of one name", target{cuda: 12}, "CUFFT",
			index{"nvidia-cufft-cu12": {"lib/libcufft.so.11", "include/cufftw.h"}}, 0, "ok       headers cufft: include/cufftw.h",
		},
		{
			"a library that no entry knows", target{cuda: 12}, "cufftw",
			index{"nvidia-cufft-cu12": {"lib/libcufftw.so.11", "lib/libnew.so.1"}}, 0, "unknown  lib/libnew.so.1",
		},
		{
			"a DLL numbered by year", target{cuda: 12, windows: true}, "cupti",
			index{"nvidia-cuda-cupti-cu12==12.*": {"bin/cupti64_2025.2.1.dll", "bin/nvperf_host.dll", "include/cupti.h"}}, 0, "ok       library",
		},
		{"an entry without a wheel", target{cuda: 12}, "nvdisasm", nil, 0, "skip     tool nvdisasm: no wheel"},
		{"a missing wheel", target{cuda: 13}, "nvdisasm", nil, 1, "no such wheel"},
		{
			"a longer name", target{cuda: 13}, "ptxas",
			index{"nvidia-cuda-nvcc==13.*": {"bin/newptxas"}}, 1, "the wheel has no ptxas",
		},
		{
			"another number", target{cuda: 13}, "cufftw",
			index{"nvidia-cufft": {"lib/libcufftw.so.13"}}, 1, "CUDA 13 can't use libcufftw.so.13",
		},
		{
			"another major", target{cuda: 13}, "cublasLt",
			index{"nvidia-cublas==13.*": {"lib/libcublasLt.so.12"}}, 1, "CUDA 13 can't use libcublasLt.so.12",
		},
		{
			"a new major", target{cuda: 99}, "cufftw",
			index{"nvidia-cufft": {"lib/libcufftw.so.12"}}, 1, "its Numbers lack {99, 12}",
		},
		{
			"a missing part", target{cuda: 13}, "nvrtc",
			index{"nvidia-cuda-nvrtc==13.*": {"lib/libnvrtc.so.13", "include/nvrtc.h"}}, 1, "lacks its part libnvrtc-builtins",
		},
	} {
		t.Run(c.about, func(t *testing.T) {
			entries, err := selectEntries(c.target, []string{c.name})
			require.NoError(t, err)
			var out strings.Builder
			assert.Equal(t, c.wrong, report(&out, c.target, entries, c.index.list))
			assert.Contains(t, out.String(), c.says)
		})
	}
}

func TestPartsAndOtherFilesAreNotUnknown(t *testing.T) {
	files := []string{"lib/libcudnn.so.9", "lib/libcudnn_ops.so.9", "lib/libcudnn_static.a", "include/cudnn.h"}
	assert.Empty(t, target{cuda: 13}.unknown(files))
}

func TestAnUnknownNameIsRefused(t *testing.T) {
	_, err := selectEntries(target{cuda: 13}, []string{"cublas", "cublass"})
	assert.ErrorContains(t, err, `"cublass"`)
}
