package cli

import "cudapathfinder/finder/internal/model"

type command struct {
	name string
	run  func(invocation) (result, *model.Problem)
	// takesPython says that it can answer for another Python.
	takesPython bool
}

var commands = []command{
	{"list", list, true},
	{"find", find, true},
	{"explain", explain, true},
	{"doctor", examine, true},
	{"needs", survey, true},
	{"check", checkWheels, false},
	{"run", run, true},
	{"env", env, true},
	{"activate", activate, false},
	{"deactivate", deactivate, false},
	{"home", home, true},
	{"flags", flags, true},
}

func (c command) start(in invocation) (result, *model.Problem) {
	if c.takesPython {
		if active, isMeant := in.activeEnvironment(); isMeant {
			return result{warnings: []model.Warning{active}, more: []Record{{"active", active.Prefix}}}, nil
		}
	}
	return c.run(in)
}
