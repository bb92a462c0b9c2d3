package cli

import (
	"cmp"

	"cudapathfinder/finder/internal/activation"
	"cudapathfinder/finder/internal/doctor"
	"cudapathfinder/finder/internal/envvar"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/trial"
)

// The commands that say what is wrong.

func examine(in invocation) (result, *model.Problem) {
	inv := in.session.Inventory
	request := doctor.Request{
		Packages: in.arguments.All("for"), Cwd: in.arguments.Get("cwd"), Activated: activation.Modules(inv), Progress: in.progress,
		Trials: trial.NewSet(inv.Host, in.arguments.Get("trials")), Command: in.arguments.Get("program"),
		Cures: doctor.Cures{Preload: func(name string) []string { return activation.Rehearse(in.session, name) }, Variables: in.runVariables},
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
	if diagnosis.Command != nil {
		done.status = shellStatus(diagnosis.Command.Status)
	}
	if in.arguments.Flag("api") {
		done.more = []Record{{"json", render(report.Style{JSON: true})}}
	}
	return done, nil
}

func (in invocation) runVariables() []model.Setting {
	if variables, problem := in.environment(); problem == nil {
		return variables.Settings
	}
	return nil
}

// shellStatus gives the end by a signal as a shell does.
func shellStatus(status int) int {
	if -128 < status && status < 0 {
		return 128 - status
	}
	return status
}

// ordersOf tells Python what to run before it asks again.
func ordersOf(trials *trial.Set, env envvar.Env) []Record {
	const defaultSeconds = "60"
	records := []Record{{"trial-seconds", cmp.Or(env.Value(envvar.Timeout), defaultSeconds)}, {"trial-progress-end", report.ProgressEnd()}}
	if trials.ToWatch != "" {
		records = append(records, Record{"watch", trials.ToWatch})
	}
	for i, order := range trials.ToRun {
		folder := trials.FolderOf(order)
		records = append(records, Record{"trial", folder}, Record{"trial-progress", report.TrialLine(order.Package, i, len(trials.ToRun))})
		for _, field := range order.Fields() {
			records = append(records, Record{"order " + folder, field})
		}
		for _, setting := range order.Settings {
			records = append(records, Record{"variables " + folder, setting.Name + "=" + setting.Value})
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
