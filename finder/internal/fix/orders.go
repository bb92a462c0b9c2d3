package fix

import (
	"errors"
	"fmt"

	"cudapathfinder/finder/internal/advice"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/report"
)

// Order is one thing for Python to do (_fix.py).
type Order struct {
	Kind Kind
	// Words are its arguments, and Variables those to add for a step, as NAME=value.
	Words, Variables []string
}

// Kind is what an order asks for.
type Kind string

// The kinds, each with its words.
const (
	// Copy: the folder to copy. The result's text is the copy's folder.
	Copy Kind = "copy"
	// Discard: a copy's folder.
	Discard Kind = "discard"
	// RunStep: a program and its arguments.
	RunStep Kind = "step"
	// Examine and ExamineAll: an environment's folder, and then any words of our own to start the doctor under, such as
	// those of run. The first is for what the user asked about. The result's text is a checkup.
	Examine    Kind = "examine"
	ExamineAll Kind = "examine-all"
	// Ask: a question. It fails unless the user says yes.
	Ask Kind = "ask"
)

// Result is how an order went. If it failed, the text may say why.
type Result struct {
	Failed bool
	Text   string
}

// errWaiting ends a round, at the first order that hasn't been carried out.
var errWaiting = errors.New("an order awaits its result")

// round is one replay of the work, from its start to the next order.
type round struct {
	results []Result
	// done counts the orders that have been replayed.
	done int
	Turn
}

// Turn is what Python is to do next.
type Turn struct {
	Texts []Text
	// Order is nil at the end, where Status is the exit status.
	Order  *Order
	Status int
}

// Text is part of the report, for standard output, or else progress, for standard error.
type Text struct {
	Text       string
	IsProgress bool
}

// isNew reports whether the replay has caught up, so that what it says hasn't been said.
func (r *round) isNew() bool { return r.done == len(r.results) }

func (r *round) do(order Order) (Result, error) {
	if r.isNew() {
		r.Order = &order
		return Result{}, errWaiting
	}
	r.done++
	return r.results[r.done-1], nil
}

func (r *round) say(text Text) {
	if r.isNew() {
		r.Texts = append(r.Texts, text)
	}
}

func (r *round) progress(format string, args ...any) {
	r.say(Text{report.Safe(fmt.Sprintf(format, args...)) + "\n", true})
}

func (r *round) tell(format string, args ...any) {
	r.say(Text{Text: fmt.Sprintf(format, args...) + "\n"})
}

// runScript returns why a script stopped, or nil. Its installer has shown its own errors.
func (r *round) runScript(script advice.Script) (model.Reason, error) {
	for _, step := range script.Steps {
		result, err := r.do(Order{RunStep, step.Words, step.Variables})
		if err != nil {
			return nil, err
		}
		if result.Failed {
			return model.Say("It stopped: %s", result.Text), nil
		}
	}
	return nil, nil
}
