// Command cudapathfinder is libcudapathfinder, built with -buildmode=c-shared.
package main

import "C"

import (
	"unsafe"

	"cudapathfinder/finder/abi"
)

// cpf_answer is the gate's one way into Go. The library doesn't export it.
//
//export cpf_answer
func cpf_answer(request unsafe.Pointer) unsafe.Pointer { return abi.Answer(request) }

func main() {}
