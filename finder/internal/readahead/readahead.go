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

// piece is the most that one request is sure to fetch. The kernel cuts each to the device's own size of read-ahead.
const piece = 128 << 10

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

// run asks for what is likely to be touched in every file, and only then for what may be. So a load that
// needs little of the latter ends before much of it has been fetched.
func (r *reader) run(paths []string) {
	possible := make([][]binfile.Range, len(paths))
	for i, path := range paths {
		r.withFile(path, func(file host.Cached, size int64) {
			touched := touchedIfCold(file, size)
			r.ask(file, touched.likely)
			possible[i] = touched.possible
		})
	}
	for i, path := range paths {
		if len(possible[i]) > 0 {
			r.withFile(path, func(file host.Cached, _ int64) { r.ask(file, possible[i]) })
		}
	}
}

func (r *reader) withFile(path string, use func(file host.Cached, size int64)) {
	if r.stopped.Load() {
		return
	}
	opened, info, err := r.disk.Open(path)
	if err != nil {
		return
	}
	defer opened.Close()
	if file, ok := opened.(host.Cached); ok && info.Regular {
		use(file, info.Size)
	}
}

// touchedIfCold tests the end of the code, which a load touches and a search doesn't.
func touchedIfCold(file host.Cached, size int64) touched {
	parsed, err := binfile.Parse(file, size)
	if err != nil || parsed.Fini != 0 && file.IsWarm(parsed.Fini) {
		return touched{}
	}
	return touchedIn(parsed.MappedSections())
}

func (r *reader) ask(file host.Cached, ranges []binfile.Range) {
	for _, part := range ranges {
		for at, end := part.Offset, part.Offset+part.Size; at < end; at += piece {
			if r.stopped.Load() || file.WillNeed(at, min(piece, end-at)) != nil {
				return
			}
		}
	}
}
