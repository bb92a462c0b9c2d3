// Package cli carries out the commands of the command line. Python parses the words and prints the
// outcome. Each command is one row of the table in commands.go.
package cli

import (
	"strconv"

	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/session"
)

// Arguments are a command's arguments and options, by the keys that Python's grammar gives them.
type Arguments interface {
	Get(key string) string
	All(key string) []string
	Flag(key string) bool
}

// The exit statuses.
const (
	StatusOK = iota
	StatusProblem
	StatusUsage
)

// Outcome is what to print, and how to exit.
type Outcome struct {
	Stdout string
	Stderr []string
	Status int
	// Settings are the variables under which run is to start its program.
	Settings []model.Setting
	// More is what else Python is to have: trials to run, another environment to turn to, or a notebook's JSON.
	More []Record
	// Problem is what Stderr tells of, if the command came to nothing.
	Problem *model.Problem
}

// Record is a key of the reply, and one of its values.
type Record struct{ Key, Value string }

// invocation is what a command is given.
type invocation struct {
	session   *session.Session
	arguments Arguments
	style     report.Style
	progress  *session.Progress
}

// result is what a command gives back, unless it has a problem.
type result struct {
	text     string
	warnings []model.Warning
	// failed says that the text reports a problem in its own way.
	failed bool
	// status, unless it is zero, is that of the user's own command.
	status   int
	settings []model.Setting
	more     []Record
}

func (r result) exitStatus() int {
	if r.failed {
		return StatusProblem
	}
	return r.status
}

// Run carries out one command.
func Run(call session.Call, arguments Arguments) Outcome {
	style := report.Style{JSON: arguments.Flag("json"), Colour: arguments.Flag("terminal") && report.Coloured(call.Process)}
	style.Columns, _ = strconv.Atoi(arguments.Get("columns")) // Without a terminal there are none.
	done, problem := session.Run(call, func(s *session.Session) (result, *model.Problem) {
		for _, c := range commands {
			if c.name == arguments.Get("command") {
				return c.start(invocation{s, arguments, style, call.StartProgress()})
			}
		}
		return result{}, model.Fail(model.Invalid, model.NoSuchChoice{Of: model.OfCommands, Value: arguments.Get("command")})
	})
	if problem != nil {
		return failure(style, problem)
	}
	outcome := Outcome{Stdout: done.text, Settings: done.settings, More: done.more, Status: done.exitStatus()}
	for _, warning := range style.Warnings(done.warnings) {
		outcome.Stderr = append(outcome.Stderr, report.Complaint(warning, true))
	}
	return outcome
}

func failure(style report.Style, problem *model.Problem) Outcome {
	message := report.Problem(problem)
	outcome := Outcome{Stdout: style.Error(problem.Failure, message), Stderr: []string{report.Complaint(message, false)}, Status: StatusProblem, Problem: problem}
	if problem.Failure == model.Invalid {
		outcome.Status = StatusUsage
	}
	return outcome
}
