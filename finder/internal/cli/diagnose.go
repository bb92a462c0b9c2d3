package cli

import (
	"cmp"
	"strconv"

	"cudapathfinder/finder/internal/activation"
	"cudapathfinder/finder/internal/doctor"
	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/doctor/rules"
	"cudapathfinder/finder/internal/envvar"
	"cudapathfinder/finder/internal/ignore"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/trial"
)

// The commands that say what is wrong.

func examine(in invocation) (result, *model.Problem) {
	inv := in.session.Inventory
	ignored, problem := ignore.Parse(in.arguments.All("ignore"), rules.Checks())
	if problem != nil {
		return result{}, problem
	}
	request := doctor.Request{
		Request: facts.Request{
			Packages: in.arguments.All("for"), Cwd: in.arguments.Get("cwd"), Activated: activation.Modules(inv), Progress: in.progress,
			Command: in.arguments.Get("program"),
		},
		Ignored: ignored,
		Cures:   doctor.Cures{Preload: func(name string) []string { return activation.Rehearse(in.session, name) }, Variables: in.runVariables},
	}
	if in.arguments.Flag("trials") {
		request.Trials = trial.NewSet(inv, func(name string) []string { return in.arguments.All("facts " + name) })
	}
	diagnosis, problem := doctor.Examine(in.session, request)
	if problem != nil {
		return result{}, problem
	}
	if request.Trials.IsWaiting() {
		return result{more: ordersOf(request.Trials, inv.Env)}, nil
	}
	render := func(style report.Style) string {
		return style.Diagnosis(diagnosis, in.arguments.Get("package"), in.arguments.Get("python"))
	}
	in.style.All = in.arguments.Flag("all")
	done := result{text: render(in.style), failed: diagnosis.Problems() > 0}
	if command := diagnosis.Command; command != nil && command.Status != 0 {
		done.failed, done.status = false, command.Status
		if -128 < command.Status && command.Status < 0 && !inv.Host.Windows {
			done.status, done.more = 128-command.Status, []Record{{"signal", strconv.Itoa(-command.Status)}}
		}
	}
	if in.arguments.Flag("api") {
		done.more = append(done.more, Record{"json", render(report.Style{JSON: true})})
	}
	return done, nil
}

func (in invocation) runVariables() []model.Setting {
	if variables, problem := in.environment(); problem == nil {
		return variables.Settings
	}
	return nil
}

// ordersOf tells Python what to run before it asks again.
func ordersOf(trials *trial.Set, env envvar.Env) []Record {
	const defaultSeconds = "60"
	records := []Record{{"trial-seconds", cmp.Or(env.Value(envvar.Timeout), defaultSeconds)}, {"trial-progress-end", report.ProgressEnd()}}
	if trials.ToWatch {
		records = append(records, Record{"watch", trial.CommandName})
	}
	for i, order := range trials.ToRun {
		name := order.Name()
		records = append(records, Record{"trial", name}, Record{"trial-progress", report.TrialLine(order.Package, i, len(trials.ToRun))})
		for _, field := range order.Fields() {
			records = append(records, Record{"order " + name, field})
		}
		for _, setting := range order.Settings {
			records = append(records, Record{"variables " + name, setting.Name + "=" + setting.Value})
		}
	}
	return records
}

func survey(in invocation) (result, *model.Problem) {
	surveyor := needs.NewSurveyor(in.session, activation.Modules(in.session.Inventory))
	found, problem := surveyor.Explain(in.arguments.Get("for"), in.arguments.Get("cwd"))
	if problem != nil {
		return result{}, problem
	}
	return result{text: in.style.Needs(&found.Needs), warnings: found.Warnings, failed: !found.OK()}, nil
}
