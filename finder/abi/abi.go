// Package abi is the C interface: the gate, which is C, and the Go that answers it.
//
// Every public symbol is C's (call.c), so that loading the library needn't start Go. A call adds a
// snapshot of the process to the request, has an engine run Answer on it, and carries out the
// reply's "load" records on the caller's own thread.
package abi

/*
#include <stdlib.h>
*/
import "C"

import (
	"encoding/binary"
	"unsafe"

	"cudapathfinder/finder/abi/wire"
)

// Answer takes a request, and returns a reply in memory from malloc. The gate sends nil to wait for the runtime's start.
func Answer(request unsafe.Pointer) unsafe.Pointer {
	if request == nil {
		return nil
	}
	growStack(0)
	size := binary.LittleEndian.Uint32(unsafe.Slice((*byte)(request), wire.HeaderSize))
	body := unsafe.Slice((*byte)(unsafe.Add(request, wire.HeaderSize)), size)
	return C.CBytes(answer(string(body)).Encode())
}

// growStack makes room for a search in one step. Go would get there in three, and each copies every
// frame. Entering the function is enough: it gets the index 0, and so never touches the array's pages.
//
//go:noinline
func growStack(index int) byte {
	if index == 0 {
		return 0
	}
	var room [40 << 10]byte
	room[index] = 1
	return room[0]
}
