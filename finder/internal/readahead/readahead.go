// Package readahead has the kernel fetch what some loads are about to touch, while they run.
//
// From a cold cache a load is thousands of page faults, each a trip to the disk or the file server, one
// after another. Asked for beforehand, the same pages come as a stream. It is a hint and no more, so a file
// that can't be read is passed over, and the caller stops the work as soon as its loads are done.
package readahead

import (
	"sync/atomic"

	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/host"
)

const (
	// piece is the most that one request is sure to fetch. The kernel cuts each to the device's own size of read-ahead.
	piece = 128 << 10
	// window is the most bytes that are under way at once. A fault that we didn't foresee queues behind them.
	window = 4 << 20
)

// Run reads ahead for the loads of some files, which are in the order of loading.
func Run(disk host.Disk, paths []string) { (&reader{disk: disk}).run(paths) }

// Start is Run in the background. Once stop has returned, nothing of it is running.
func Start(disk host.Disk, paths []string) (stop func()) {
	r, done := &reader{disk: disk}, make(chan struct{})
	go func() {
		defer close(done)
		r.run(paths)
	}()
	return func() {
		r.stopped.Store(true)
		<-done
	}
}

type reader struct {
	disk    host.Disk
	stopped atomic.Bool
}

func (r *reader) run(paths []string) {
	for _, path := range paths {
		if !r.stopped.Load() {
			r.readAhead(path)
		}
	}
}

func (r *reader) readAhead(path string) {
	opened, info, err := r.disk.Open(path)
	if err != nil {
		return
	}
	defer opened.Close()
	file, ok := opened.(host.Cached)
	if !ok || !info.Regular {
		return
	}
	// The test for a warm file is at the end of its code, which a load touches and a search doesn't.
	parsed, err := binfile.Parse(file, info.Size)
	if err != nil || parsed.Fini != 0 && file.IsWarm(parsed.Fini) {
		return
	}
	s := stream{file: file}
	for part := range touched(parsed) {
		for at, end := part.Offset, part.Offset+part.Size; at < end; at += piece {
			if r.stopped.Load() || s.ask(binfile.Range{Offset: at, Size: min(piece, end-at)}) != nil {
				return
			}
		}
	}
}

// stream keeps the requests for one file within the window.
type stream struct {
	file     host.Cached
	underWay []binfile.Range
	bytes    int64
}

func (s *stream) ask(part binfile.Range) error {
	for s.bytes+part.Size > window {
		oldest := s.underWay[0]
		s.underWay, s.bytes = s.underWay[1:], s.bytes-oldest.Size
		var first [1]byte
		if _, err := s.file.ReadAt(first[:], oldest.Offset); err != nil { // Reading waits until it has come.
			return err
		}
	}
	s.underWay, s.bytes = append(s.underWay, part), s.bytes+part.Size
	return s.file.WillNeed(part.Offset, part.Size)
}
