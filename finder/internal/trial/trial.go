// Package trial orders trials, and reads what they saw. It runs none, and judges nothing.
//
// Python runs them (_trials.py), so the doctor works in rounds. It asks a Set for each result that it wants.
// The Set notes those that haven't been run, Python runs them, and the doctor starts again. Each trial leaves
// a folder, with the script's record (record.go) and the loader's logs (log.go).
package trial

import (
	"fmt"
	"hash/fnv"
	"slices"

	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/model"
)

// Order says what one new process is to try.
type Order struct {
	Package string
	// Modules are imported in turn, until one fails.
	Modules []string
	// Offers are binaries. Those that the imports leave alone are then offered to the loader.
	Offers []string
	// Preload and Settings are a cure to try: libraries to load first, and variables to start with.
	Preload  []string
	Settings []model.Setting

	// driver is the library whose cuInit is to be called, in place of all else.
	driver string
}

// Fields returns keys and values in turn, as the script reads them.
func (o Order) Fields() []string {
	if o.driver != "" {
		return []string{"driver", o.driver}
	}
	fields := []string{"package", o.Package}
	add := func(key string, values []string) {
		for _, value := range values {
			fields = append(fields, key, value)
		}
	}
	add("preload", o.Preload)
	add("module", o.Modules)
	add("offer", o.Offers)
	return fields
}

// Set is the trials of one examination.
type Set struct {
	// ToRun are the trials that are still to be run. ToWatch is the folder for the user's command, if that is.
	ToRun   []Order
	ToWatch string

	host   *host.Host
	folder string
}

// NewSet returns the trials in a folder, or nil if no folder is given.
func NewSet(h *host.Host, folder string) *Set {
	if folder == "" {
		return nil
	}
	return &Set{host: h, folder: folder}
}

// IsWaiting reports whether some result was asked for that needs another round.
func (s *Set) IsWaiting() bool { return s != nil && (len(s.ToRun) > 0 || s.ToWatch != "") }

// FolderOf returns where a trial leaves its facts. The same order has the same folder in every round.
func (s *Set) FolderOf(order Order) string {
	hash := fnv.New64a()
	_, _ = fmt.Fprintf(hash, "%q %q", order.Fields(), order.Settings) // A hash takes anything.
	return s.host.Join(s.folder, fmt.Sprintf("%x", hash.Sum64()))
}

// isEmpty holds for a package with nothing to import, whose binaries would be offered out of turn.
func (o Order) isEmpty() bool { return o.Modules == nil && o.Settings == nil && o.driver == "" }

// hasRun orders a trial that hasn't.
func (s *Set) hasRun(order Order) bool {
	if order.isEmpty() {
		return false
	}
	folder := s.FolderOf(order)
	hasRun := s.host.IsDir(folder)
	if !hasRun && !slices.ContainsFunc(s.ToRun, func(other Order) bool { return s.FolderOf(other) == folder }) {
		s.ToRun = append(s.ToRun, order)
	}
	return hasRun
}

// Result returns what a trial saw, or nil if it is yet to be run or has nothing to try.
func (s *Set) Result(order Order) *Result {
	if !s.hasRun(order) {
		return nil
	}
	return read(s.host, s.FolderOf(order))
}

// Command returns what was seen of the user's own command, or nil if it is yet to be run.
func (s *Set) Command() *Result {
	folder := s.host.Join(s.folder, "command")
	if !s.host.IsDir(folder) {
		s.ToWatch = folder
		return nil
	}
	return read(s.host, folder)
}

// CuInit returns the answer of the driver at a path, or nil if it is yet to be asked.
func (s *Set) CuInit(path string) *model.CuInitAnswer {
	order := Order{driver: path}
	if !s.hasRun(order) {
		return nil
	}
	r := newReader(s.host).record(s.FolderOf(order))
	answer := &model.CuInitAnswer{Unloadable: r.text("unloadable"), Name: r.text("cuinit-name"), Devices: -1}
	answer.Code, answer.Answered = r.number("cuinit")
	answer.Status, _ = r.number("status")
	_, answer.TimedOut = r.number("timed-out")
	if devices, isKnown := r.number("devices"); isKnown {
		answer.Devices = devices
	}
	return answer
}
