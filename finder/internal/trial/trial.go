// Package trial orders trials, and reads what they saw. It runs none, and calls nothing a problem.
//
// Python runs them (_trials.py), so the doctor works in rounds. It asks a Set for each result that it wants.
// The Set notes those that haven't been run, Python runs them, and the doctor starts again with their facts.
//
//	facts.go     the facts of one trial, from the script (_trial.py) and the auditor (audit/events.c)
//	result.go    what those say of the import, the offers and the end
//	failures.go  the loads that stopped, and what the files add to them
package trial

import (
	"fmt"
	"hash/fnv"
	"slices"

	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
)

// Order says what one new process is to try.
type Order struct {
	Package string
	// Sites are the folders that the package is installed in. With none, it may be the user's own.
	Sites []string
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
	add("site", o.Sites)
	add("preload", o.Preload)
	add("module", o.Modules)
	add("offer", o.Offers)
	return fields
}

// Name is the same for the same order in every round.
func (o Order) Name() string {
	hash := fnv.New64a()
	_, _ = fmt.Fprintf(hash, "%q %q", o.Fields(), o.Settings) // A hash takes anything.
	return fmt.Sprintf("%x", hash.Sum64())
}

// isEmpty holds for a package with nothing to import, whose binaries would be offered out of turn.
func (o Order) isEmpty() bool { return o.Modules == nil && o.Settings == nil && o.driver == "" }

// CommandName stands for the user's own command, among the names of trials.
const CommandName = "command"

// Set is the trials of one examination.
type Set struct {
	// ToRun are the trials that are still to be run, and ToWatch says that the user's command is.
	ToRun   []Order
	ToWatch bool

	inv     *inventory.Inventory
	factsOf func(name string) []string
}

// NewSet returns a Set. factsOf gives a trial's facts, as keys and values in turn, or nil if it hasn't been run.
func NewSet(inv *inventory.Inventory, factsOf func(name string) []string) *Set {
	return &Set{inv: inv, factsOf: factsOf}
}

// IsWaiting reports whether some result was asked for that needs another round.
func (s *Set) IsWaiting() bool { return s != nil && (len(s.ToRun) > 0 || s.ToWatch) }

// facts orders a trial that hasn't been run, and then returns nil.
func (s *Set) facts(order Order) facts {
	if order.isEmpty() {
		return nil
	}
	name := order.Name()
	found := parseFacts(s.factsOf(name))
	if found == nil && !slices.ContainsFunc(s.ToRun, func(other Order) bool { return other.Name() == name }) {
		s.ToRun = append(s.ToRun, order)
	}
	return found
}

// Result returns what a trial saw, or nil if it is yet to be run or has nothing to try.
func (s *Set) Result(order Order) *Result {
	if found := s.facts(order); found != nil {
		return read(s.inv, found)
	}
	return nil
}

// Command returns what was seen of the user's own command, or nil if it is yet to be run.
func (s *Set) Command() *Result {
	found := parseFacts(s.factsOf(CommandName))
	if s.ToWatch = found == nil; s.ToWatch {
		return nil
	}
	return read(s.inv, found)
}

// CuInit returns the answer of the driver at a path, or nil if it is yet to be asked or can't be.
func (s *Set) CuInit(path string) *model.CuInitAnswer {
	found := s.facts(Order{driver: path})
	if found == nil || found.has("unmade") {
		return nil
	}
	answer := &model.CuInitAnswer{Unloadable: found.text("unloadable"), Name: found.text("cuinit-name"), Devices: -1}
	answer.Answered, answer.Code = found.has("cuinit"), found.number("cuinit")
	answer.TimedOut, answer.Status = found.has("timed-out"), found.number("status")
	if found.has("devices") {
		answer.Devices = found.number("devices")
	}
	return answer
}
