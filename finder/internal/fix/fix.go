// Package fix is "doctor --fix". It tries cures on copies of the environment, and changes the environment only with
// one that worked.
//
// Go decides, and Python runs the processes. So Next replays the work from its start with the results so far, and stops
// at the first order that has none.
//
//	fix.go      the work from end to end
//	search.go   which candidates are tried, and in what order
//	judge.go    whether one worked
//	change.go   the one command for all that worked
//	checkup.go  what the doctor found in an environment, and the candidates for that
//	orders.go   what Python can be asked to do
package fix

import (
	"errors"

	"cudapathfinder/finder/internal/advice"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/session"
)

// Request is what the user asked for, and how the orders so far went.
type Request struct {
	// IsNarrowed says that they named packages or gave a command, and HasCommand the latter.
	IsNarrowed, HasCommand bool
	// Yes says that nothing is to be asked.
	Yes     bool
	Results []Result
}

const statusProblem = 1

// Next returns what Python is to do now.
func Next(s *session.Session, request Request) Turn {
	f := &fixer{round: round{results: request.Results}, request: request, adviser: s.Adviser, prefix: s.Inventory.Process.Python.Prefix}
	f.Status = statusProblem
	var stop stopped
	if err := f.run(); errors.As(err, &stop) {
		f.tell("\n%s", report.Warning(stop.Words))
	}
	return f.Turn
}

type fixer struct {
	round
	request Request
	adviser *advice.Adviser
	prefix  string
	// tried has each command that was tried, after the folder of the state that it was tried on.
	tried map[string]bool
}

// stopped is why the work can't go on.
type stopped struct{ model.Words }

func (s stopped) Error() string { return report.Cause(s.Words) }

func unchanged(format string, args ...any) error {
	return stopped{model.Say(format, args...).Then("The environment is unchanged.")}
}

func (f *fixer) run() error {
	asked, err := f.examineHere()
	if err != nil || len(asked.Problems) == 0 {
		return err
	}
	start, err := f.prepare(asked)
	if err != nil {
		return err
	}
	best, err := f.search(start)
	if err != nil {
		return err
	}
	wrapper, err := f.searchRun(best)
	if err != nil {
		return err
	}
	if best != start {
		err = f.apply(start, best)
	} else if wrapper == "" {
		return unchanged("No cure that was tried worked")
	}
	if wrapper != "" && !errors.Is(err, errWaiting) {
		f.tell("\nIt worked under this command, which changes nothing:\n    %s -- COMMAND", wrapper)
	}
	return err
}

// examineHere shows the doctor's report on the environment itself, and takes its status.
func (f *fixer) examineHere() (*Checkup, error) {
	c, err := f.examine(Examine, f.prefix)
	if err != nil {
		return nil, err
	}
	if c == nil {
		return nil, stopped{model.Say("The doctor could not examine the environment")}
	}
	f.say(Text{Text: c.Report})
	if f.Status = c.Status; len(c.Problems) > 0 {
		f.Status = statusProblem
	}
	return c, nil
}

// examine returns nil if the doctor gave no checkup.
func (f *fixer) examine(kind Kind, folder string, under ...string) (*Checkup, error) {
	result, err := f.do(Order{Kind: kind, Words: append([]string{folder}, under...)})
	return decode(result.Text), err
}

// prepare returns the state to start from, once it is known that cures may be tried.
func (f *fixer) prepare(asked *Checkup) (start *state, err error) {
	if reason := f.adviser.WhyNotCopied(); reason != nil {
		return nil, unchanged("%s. So any command above is untried", model.CauseOf{Reason: reason})
	}
	if f.request.HasCommand {
		if err := f.confirm("Each cure is tried by running your command again, which may write your files. Go on?"); err != nil {
			return nil, err
		}
	}
	start = &state{folder: f.prefix, asked: asked, whole: asked}
	if f.request.IsNarrowed {
		f.progress("\nExamining the other packages, so that no cure harms them.")
		if start.whole, err = f.examine(ExamineAll, f.prefix); err == nil && start.whole == nil {
			return nil, unchanged("The doctor could not examine the other packages")
		}
	}
	return start, err
}

func (f *fixer) confirm(question string) error {
	if f.request.Yes {
		return nil
	}
	result, err := f.do(Order{Kind: Ask, Words: []string{question}})
	if result.Failed {
		return unchanged("%s Nobody said yes, as --yes would", question)
	}
	return err
}

// apply shows what worked, asks, makes the change, and examines the result.
func (f *fixer) apply(start, best *state) error {
	script := f.adviser.ScriptHere(exactFix(start.whole, best.whole, best.chain, f.adviser.IsProject()), activatedBy(best.chain))
	f.tell("\n%s", report.Changes(changesBetween(start.whole, best), script.Line, len(best.asked.Problems)))
	if err := f.confirm("Run it?"); err != nil {
		return err
	}
	failure, err := f.runScript(script)
	if err != nil {
		return err
	}
	if failure != nil {
		f.tell("\n%s", report.Warning(failure))
	}
	f.tell("")
	_, err = f.examineHere()
	return err
}
