package fix

import (
	"encoding/json"
	"slices"

	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/session"
	"cudapathfinder/finder/internal/wants"
)

// Checkup is what the doctor found in one environment. That environment's own Python makes it, so it travels as JSON.
type Checkup struct {
	// Report is the doctor's text, and Status its exit status.
	Report string
	Status int
	// Problems are the doctor's. CommandFailed says that the user's command did.
	Problems      []Problem
	CommandFailed bool
	// Imports tells, for each module that was tried, whether it imported. Hung has the packages whose time ran out.
	Imports map[string]bool
	Hung    []string
	// Broken has a sentence for each requirement that isn't met, by the two names.
	Broken map[string]string
	// Wheels and Conda have the version of each installed package.
	Wheels, Conda map[string]string
	Candidates    []Candidate
}

// Problem is one of the doctor's, with the environment's own folders left out of its text.
type Problem struct {
	Text     string
	Packages []string
}

// Candidate is a cure to try.
type Candidate struct {
	// Fix may be nil.
	Fix      *model.Fix
	Activate []string
	// IsPrinted says that it follows from a problem's cause, and isn't a general move.
	IsPrinted bool
}

// NewCheckup sums up a diagnosis, whose report has some text and status.
func NewCheckup(s *session.Session, d *model.Diagnosis, text string, status int) *Checkup {
	c := &Checkup{
		Report: text, Status: status, CommandFailed: d.Command != nil && d.Command.Status != 0,
		Imports: map[string]bool{}, Candidates: candidatesFor(s, d),
	}
	for _, f := range d.Findings[:d.Problems()] {
		c.Problems = append(c.Problems, Problem{report.WithoutFolders(report.Cause(f.Reason), d), f.Packages})
	}
	for _, p := range d.Packages {
		if p.Tried {
			c.Imports[p.Module] = p.Imported
		}
		if p.Hung && !p.Imported {
			c.Hung = append(c.Hung, p.Package)
		}
	}
	c.takeStock(s.Inventory)
	return c
}

func (c *Checkup) takeStock(inv *inventory.Inventory) {
	c.Broken, c.Wheels, c.Conda = map[string]string{}, map[string]string{}, map[string]string{}
	for _, d := range inv.Packages.Installed() {
		if d.Installer() != "conda" {
			c.Wheels[d.Name()] = string(d.Version)
		}
		for _, demand := range inv.Packages.Demands().Of(d) {
			if demand.Use == pydist.Certain && !inv.Sites.Distributions.Meets(demand.Requirement) {
				c.Broken[d.Name()+" "+demand.Name] = d.Name() + " requires " + demand.String()
			}
		}
	}
	for _, p := range inventory.CondaPackagesIn(inv.Host, inv.Process.Python.Prefix) {
		c.Conda[p.Name] = string(p.Version) + " " + p.Build
	}
}

// candidatesFor returns the printed command, each problem's own, the guesses, the general moves, and last activate.
func candidatesFor(s *session.Session, d *model.Diagnosis) (all []Candidate) {
	problems := d.Findings[:d.Problems()]
	all = printed(d.Cure)
	for _, f := range problems {
		all = append(all, printed(f.Cure)...)
	}
	var moves []*model.Fix
	var atFault []string
	for _, f := range problems {
		if f.Cure.Guess != nil {
			moves = append(moves, f.Cure.Guess)
		}
		if collision, ok := f.Reason.(model.Collision); ok {
			moves = append(moves, s.Adviser.EitherVariant(collision)...)
		}
		atFault = append(atFault, f.AtFault...)
	}
	usesCUDA := wants.NewReader(s.Inventory).UsesCUDA
	for _, name := range lightestFirst(s.Inventory, atFault) {
		moves = append(moves, s.Adviser.GeneralMoves(name, usesCUDA)...)
	}
	for _, move := range moves {
		all = append(all, Candidate{Fix: move})
	}
	if atFault != nil {
		all = append(all, Candidate{Activate: atFault[:1]})
	}
	return all
}

func printed(cure model.Cure) (all []Candidate) {
	for _, fix := range cure.Fixes {
		all = append(all, Candidate{&fix, cure.Activate, true})
	}
	if all == nil && cure.Activate != nil {
		return []Candidate{{nil, cure.Activate, true}}
	}
	return all
}

// lightestFirst returns the two distributions that fewest others require. A framework is seldom the one to move.
func lightestFirst(inv *inventory.Inventory, names []string) []string {
	const most = 2
	weight := func(name string) int { return len(inv.Packages.Demands().On(name)) }
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	slices.SortStableFunc(names, func(a, b string) int { return weight(a) - weight(b) })
	return names[:min(len(names), most)]
}

// Encode returns the checkup as JSON.
func (c *Checkup) Encode() string {
	text, _ := json.Marshal(c) // It holds nothing that JSON can't.
	return string(text)
}

// decode returns nil for anything but a checkup.
func decode(text string) (c *Checkup) {
	if json.Unmarshal([]byte(text), &c) != nil {
		return nil
	}
	return c
}
