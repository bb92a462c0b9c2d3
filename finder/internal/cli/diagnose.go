package cli

import (
	"cmp"
	"strconv"

	"cudapathfinder/finder/internal/activation"
	"cudapathfinder/finder/internal/doctor"
	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/doctor/rules"
	"cudapathfinder/finder/internal/envvar"
	"cudapathfinder/finder/internal/fix"
	"cudapathfinder/finder/internal/ignore"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/trial"
)

// The commands that say what is wrong.

func examine(in invocation) (result, *model.Problem) {
	if in.arguments.Flag("fix") && in.arguments.Get("checkup") == "" {
		return mend(in), nil
	}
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
	if in.arguments.Get("checkup") != "" {
		return result{more: []Record{{"checkup", fix.NewCheckup(in.session, diagnosis, done.text, done.exitStatus()).Encode()}}}, nil
	}
	if in.arguments.Flag("api") {
		done.more = append(done.more, Record{"json", render(report.Style{JSON: true})})
	}
	return done, nil
}

// mend takes the next turn of --fix. For each order so far there is a record of whether it failed, and one of its text.
func mend(in invocation) result {
	hasCommand := in.arguments.Get("program") != ""
	request := fix.Request{IsNarrowed: hasCommand || len(in.arguments.All("for")) > 0, HasCommand: hasCommand, Yes: in.arguments.Flag("yes")}
	for i, text := range in.arguments.All("order-text") {
		request.Results = append(request.Results, fix.Result{Failed: in.arguments.All("order-failed")[i] == "1", Text: text})
	}
	turn := fix.Next(in.session, request)
	done := result{status: turn.Status}
	for _, text := range turn.Texts {
		done.more = append(done.more, Record{"say", text.Text}, Record{"say-is-progress", strconv.FormatBool(text.IsProgress)})
	}
	if order := turn.Order; order != nil {
		done.more = append(done.more, Record{"order", string(order.Kind)})
		for _, word := range order.Words {
			done.more = append(done.more, Record{"order-word", word})
		}
		for _, variable := range order.Variables {
			done.more = append(done.more, Record{"order-variable", variable})
		}
	}
	return done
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
