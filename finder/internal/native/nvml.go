package native

/*
#include <stdlib.h>
#include "native.h"
*/
import "C"

import (
	"strconv"
	"unsafe"

	"cudapathfinder/finder/internal/model"
)

// AskNVML runs the NVML at a path in this process, and closes it again.
func AskNVML(path string) model.NVMLAnswer {
	text := C.CString(path)
	defer C.free(unsafe.Pointer(text))
	data := C.cpf_ask_nvml(text)
	if data == nil {
		return model.NVMLAnswer{}
	}
	defer C.free(unsafe.Pointer(data))
	records := map[string][]string{}
	for record := (C.struct_cpf_record{}); C.cpf_next(data, &record); {
		key := C.GoString(record.key)
		records[key] = append(records[key], C.GoString(record.value))
	}
	return ReadNVMLAnswer(func(key string) []string { return records[key] })
}

// ReadNVMLAnswer reads the records that nvml.c writes, given a function that returns the values of a key.
func ReadNVMLAnswer(all func(key string) []string) model.NVMLAnswer {
	at := func(values []string, index int) string {
		if index < len(values) {
			return values[index]
		}
		return ""
	}
	number := func(key string, index int) int {
		value, _ := strconv.Atoi(at(all(key), index)) // What is absent is zero.
		return value
	}
	answer := model.NVMLAnswer{Driver: at(all("nvml-driver"), 0), CUDA: number("nvml-cuda", 0), Error: number("nvml-error", 0)}
	capabilities, uuids := all("gpu-capability"), all("gpu-uuid")
	for i, name := range all("gpu-name") {
		answer.GPUs = append(answer.GPUs, model.NVMLDevice{Name: name, Capability: at(capabilities, i), UUID: at(uuids, i), Error: number("gpu-error", i)})
	}
	return answer
}
