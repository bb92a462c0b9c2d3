package trial

import (
	"slices"

	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/lists"
)

// Result is what one trial, or the user's command, saw.
type Result struct {
	// Unmade is why the trial could not be made, or empty. Nothing else is known of one that wasn't.
	Unmade string
	// Imported says that every import returned. Otherwise Module is the one that didn't, if any began.
	Imported bool
	Module   string
	// Raised is that import's exception and then its causes, and RaisedAt the file and line that it left.
	Raised   []string
	RaisedAt string
	// Exiting says that the offers were made too, and Python had begun to end.
	Exiting bool
	// TimedOut is the seconds after which the trial was interrupted, or zero.
	TimedOut int
	// Status is how the process ended by itself. On Linux a negative one is a signal.
	Status int
	// LastWords is the last line of its standard error.
	LastWords string

	// Loaded are the files that the imports or the command loaded, and Offered those that the offers then did.
	Loaded, Offered []string
	// Programs are those that were seen to start.
	Programs []string
	// Failed are the loads that failed in the imports or the command, in order, less those that were then met.
	Failed []Failure
	// Refused are the offers that failed, and Fatal those that ended their process or never returned.
	Refused []Failure
	Fatal   []FatalOffer
	// IsWatched says that some process told of its loads. Gaps say why others may not have.
	IsWatched bool
	Gaps      []Gap
}

// FatalOffer is a binary whose load ended its process with Status, or else Hangs.
type FatalOffer struct {
	Path   string
	Status int
	Hangs  bool
}

// Gap is why some loads went unseen. File and Error are set where Why has one.
type Gap struct {
	Why         GapKind
	File, Error string
}

// GapKind is as the auditor and _loader_log.py name it.
type GapKind string

// The gaps.
const (
	FullLog      GapKind = "full-log"
	NoLog        GapKind = "no-log"
	NoAuditor    GapKind = "no-auditor"
	OldGlibc     GapKind = "old-glibc"
	NoRoomForTLS GapKind = "static-tls"
)

// EndedWell reports whether the imports returned, or the command succeeded.
func (r *Result) EndedWell() bool {
	return r.Imported || r.Module == "" && r.Status == 0 && r.TimedOut == 0
}

func read(inv *inventory.Inventory, found facts) *Result {
	r := &Result{
		Unmade: found.text("unmade"), Imported: found.has("imported"), Exiting: found.has("exiting"),
		Raised: found.all("raised"), RaisedAt: found.text("raised-at"), LastWords: found.text("last-words"),
		TimedOut: found.number("timed-out"), Status: found.number("status"),
		Loaded: lists.Distinct(slices.Concat(found.all("loaded"), found.all("in-process"))), Programs: found.all("program"),
	}
	if modules := found.all("import"); len(modules) > 0 && !r.Imported {
		r.Module = modules[len(modules)-1]
	}
	r.IsWatched = r.Programs != nil || inv.Host.Windows && r.Loaded != nil
	for _, gap := range found.groups("unwatched") {
		gap = gap[:min(2, len(gap))]
		r.Gaps = append(r.Gaps, Gap{Why: GapKind(gap[0].value), File: gap.text("file"), Error: gap.text("error")})
	}
	loads := newLoadReader(inv, r, found)
	r.Failed = loads.failures()
	for _, offer := range found.groups("offer") {
		r.addOffer(loads, offer.before("exiting"))
	}
	return r
}

func (r *Result) addOffer(loads loadReader, offer facts) {
	switch path := offer.text("offer"); {
	case offer.has("opened"):
		r.Offered = append(append(r.Offered, path), offer.all("brought")...)
	case offer.has("refused"):
		r.Refused = append(r.Refused, loads.refusal(path, offer.text("refused")))
	case offer.has("offer-status"):
		r.Fatal = append(r.Fatal, FatalOffer{Path: path, Status: offer.number("offer-status")})
	case !r.Exiting && offer.has("timed-out"):
		r.Fatal = append(r.Fatal, FatalOffer{Path: path, Hangs: true})
	case !r.Exiting && offer.has("status"): // On Windows the offers are made in the trial's own process.
		r.Fatal = append(r.Fatal, FatalOffer{Path: path, Status: r.Status})
	}
}
