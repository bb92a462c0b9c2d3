package host

import (
	"errors"
	"hash/fnv"
	"io"
	"math"
	"os"
	"strings"
	"syscall"
)

// Native is this machine's file system.
type Native struct{}

func exhausted(err error) bool {
	const tooManyOpenFiles, notEnoughMemory = syscall.Errno(4), syscall.Errno(8)
	return errors.Is(err, tooManyOpenFiles) || errors.Is(err, notEnoughMemory)
}

// long lifts the limit of 260 characters, and keeps a name such as "con" from meaning a device.
func long(path string) (string, error) {
	full, err := syscall.FullPath(path)
	if share, ok := strings.CutPrefix(full, `\\`); ok {
		return `\\?\UNC\` + share, err
	}
	return `\\?\` + full, err
}

// open shares the file fully, so that a search never makes an installer fail.
func open(path string, access uint32) (*os.File, Info, error) {
	path, err := long(path)
	if err != nil {
		return nil, Info{}, err
	}
	wide, err := syscall.UTF16PtrFromString(path)
	if err != nil {
		return nil, Info{}, err
	}
	const share = syscall.FILE_SHARE_READ | syscall.FILE_SHARE_WRITE | syscall.FILE_SHARE_DELETE
	handle, err := syscall.CreateFile(wide, access, share, nil, syscall.OPEN_EXISTING, syscall.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return nil, Info{}, err
	}
	var data syscall.ByHandleFileInformation
	if err := syscall.GetFileInformationByHandle(handle, &data); err != nil {
		return nil, Info{}, errors.Join(err, syscall.CloseHandle(handle))
	}
	isDir := data.FileAttributes&syscall.FILE_ATTRIBUTE_DIRECTORY != 0
	return os.NewFile(uintptr(handle), path), Info{
		ID:       identify(path, &data),
		Size:     int64(data.FileSizeHigh)<<32 | int64(data.FileSizeLow),
		Modified: data.LastWriteTime.Nanoseconds(),
		IsDir:    isDir, Regular: !isDir, Executable: true,
	}, nil
}

// identify falls back on the path where a file system numbers no file, as WebDAV and some shared
// folders don't. All its files would otherwise pass for one.
func identify(path string, data *syscall.ByHandleFileInformation) ID {
	index := uint64(data.FileIndexHigh)<<32 | uint64(data.FileIndexLow)
	if index == 0 || index == math.MaxUint64 {
		hash := fnv.New64a()
		_, _ = hash.Write([]byte(strings.ToUpper(path))) // It never fails.
		index = hash.Sum64()
	}
	return ID{uint64(data.VolumeSerialNumber), index}
}

// Stat implements Disk.
func (Native) Stat(path string) (Info, error) {
	file, info, err := open(path, 0)
	if err != nil {
		return Info{}, err
	}
	return info, file.Close()
}

// List implements Disk.
func (Native) List(dir string) ([]string, error) {
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	names, err := file.Readdirnames(MaxEntries + 1)
	switch {
	case len(names) > MaxEntries:
		return nil, errTooManyEntries
	case errors.Is(err, io.EOF):
		return nil, nil
	}
	return names, err
}

// Readlink implements Disk.
func (Native) Readlink(path string) (string, error) { return os.Readlink(path) }

// Open implements Disk.
func (Native) Open(path string) (Opened, Info, error) {
	file, info, err := open(path, syscall.GENERIC_READ)
	if err != nil {
		return nil, Info{}, err
	}
	return file, info, nil
}
