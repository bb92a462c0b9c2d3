//go:build amd64 || arm64

package host

import (
	"runtime"
	"syscall"
)

// IsWarm implements Cached. It reads a byte, and sees whether that cost the thread a wait. No direct question
// serves: mincore tells nothing of a file that we may not write, and overlayfs, FUSE and NFS refuse RWF_NOWAIT.
func (d descriptor) IsWarm(offset int64) bool {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	before := threadsWaits()
	_, err := d.ReadAt(make([]byte, 1), offset)
	return err == nil && threadsWaits() == before
}

// threadsWaits grows whenever this thread sleeps, or reads from a device.
func threadsWaits() int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_THREAD, &usage) // It fails only for bad arguments.
	return int64(usage.Nvcsw + usage.Inblock)
}

// WillNeed implements Cached. Other CPUs have other forms of the call, and no CUDA.
func (d descriptor) WillNeed(offset, size int64) error {
	const willNeed = 3
	if _, _, errno := syscall.Syscall6(syscall.SYS_FADVISE64, uintptr(d), uintptr(offset), uintptr(size), willNeed, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
