package trial

import (
	"path"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/model"
)

// process is what glibc's loader logged of one process under LD_DEBUG=files.
//
// The loader logs each request, and each step that works, but of its errors only those about symbols. So a
// load has failed if it is undone, or if something else happens before its constructors are called.
type process struct {
	id string
	history
	// line is the log's current one, and begun that of the latest request.
	line, begun int
	// load is under way, or nil. Its fault is the one that it would have if it went no further.
	load *model.FailedLoad
	// mapped are the loads whose constructors are running.
	mapped []step
	// isMapped says that the first file of that load is in memory.
	isMapped bool
	// lastError is the last line, if it is an error outside a load. Lazy binding ends a process that way.
	lastError *model.FailedLoad
}

// readLog returns the processes of one log: a program and its forks.
func readLog(text string) (processes []*process) {
	byID := map[string]*process{}
	count := 0
	for line := range strings.Lines(text) {
		id, event, isEvent := strings.Cut(strings.TrimSpace(line), ":\t")
		if !isEvent {
			continue
		}
		if byID[id] == nil {
			byID[id] = &process{id: id}
			processes = append(processes, byID[id])
		}
		count++
		byID[id].line = count
		byID[id].take(event)
	}
	for _, p := range processes {
		p.giveUp()
	}
	return processes
}

func (p *process) take(event string) {
	p.lastError = nil
	if rest, ok := strings.CutPrefix(event, "file="); ok {
		name, step, _ := strings.Cut(rest, "];  ")
		p.takeStep(beforeNamespace(name), step)
	} else if file, ok := strings.CutPrefix(event, "calling init: "); ok {
		p.succeed(file, p.isMapped)
	} else if rest, ok := strings.CutPrefix(event, "opening file="); ok {
		p.takeOpening(beforeNamespace(rest))
	} else if file, message, ok := strings.Cut(event, ": error: "); ok {
		p.takeError(file, message)
	} else if strings.HasPrefix(event, "  dynamic: ") && p.load != nil {
		p.load.Fault, p.load.Library, p.load.NeededBy, p.isMapped = model.Untold, "", "", true
	}
}

// beforeNamespace takes the " [0]" off a name, with all that follows.
func beforeNamespace(text string) string {
	if at := strings.LastIndex(text, " ["); at >= 0 {
		return text[:at]
	}
	return text
}

func (p *process) takeStep(name, step string) {
	if asker, ok := strings.CutPrefix(step, "dynamically loaded by "); ok {
		p.giveUp()
		p.begun = p.line
		p.load = &model.FailedLoad{Asker: beforeNamespace(asker), Name: name, Fault: model.NoFile, Library: name}
	} else if neededBy, ok := strings.CutPrefix(step, "needed by "); ok && !strings.HasSuffix(step, "(relocation dependency)") {
		if !p.isMapped { // A program starts.
			p.giveUp()
			p.begun = p.line
			p.load, p.isMapped = &model.FailedLoad{Name: beforeNamespace(neededBy)}, true
		}
		p.load.Fault, p.load.Library, p.load.NeededBy = model.NoFile, name, beforeNamespace(neededBy)
	} else if step == "generating link map" && p.load != nil {
		p.load.Fault = model.Unmappable
	} else if step == "destroying link map" {
		p.giveUp()
	}
}

// takeError keeps the first error of a load. One outside a load is as a rule a dlsym that found nothing.
func (p *process) takeError(file, message string) {
	load := p.load
	if !p.isMapped {
		p.giveUp()
		load = &model.FailedLoad{Name: file}
		p.lastError = load
	}
	if load.Said != "" {
		return
	}
	_, message, _ = strings.Cut(strings.TrimSuffix(strings.TrimSuffix(message, " (fatal)"), " (continued)"), "error: ")
	if symbol, ok := strings.CutPrefix(message, "undefined symbol: "); ok {
		load.Fault, load.Library, load.NeededBy = model.NoSymbol, "", file
		load.Symbol, load.Version, _ = strings.Cut(symbol, ", version ")
	} else if rest, ok := strings.CutPrefix(message, "version `"); ok {
		version, neededBy, _ := strings.Cut(rest, "' not found (required by ")
		load.Fault, load.Library, load.NeededBy, load.Version = model.NoVersion, file, strings.TrimSuffix(neededBy, ")"), version
	} else {
		return // A warning, such as that a library has no versions at all.
	}
	load.Said = file + ": " + message
}

// takeOpening takes the end of a dlopen. One of a file that is loaded already has no request before it.
func (p *process) takeOpening(file string) {
	p.succeed(file, p.isMapped && path.Base(file) == path.Base(p.load.Name))
	opened := step{line: p.line}
	if at := slices.IndexFunc(p.mapped, func(s step) bool { return path.Base(s.Name) == path.Base(file) }); at >= 0 {
		opened.Asker, opened.Name = p.mapped[at].Asker, p.mapped[at].Name
		p.mapped = slices.Delete(p.mapped, at, at+1)
	}
	opened.Library = file
	p.opened = append(p.opened, opened)
}

// succeed notes a file that is loaded. If that is no part of the load under way, the load has failed.
func (p *process) succeed(file string, isOfLoad bool) {
	if isOfLoad {
		p.mapped, p.load = append(p.mapped, step{FailedLoad: *p.load}), nil
	}
	p.giveUp()
	p.loaded = append(p.loaded, file)
}

func (p *process) giveUp() {
	if p.load != nil {
		p.failed = append(p.failed, step{*p.load, p.begun})
	}
	p.load, p.isMapped = nil, false
}
