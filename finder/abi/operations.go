package abi

import (
	"strconv"
	"strings"

	"cudapathfinder/finder/internal/activation"
	"cudapathfinder/finder/internal/bundle"
	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/cli"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/session"
	"cudapathfinder/finder/internal/view"
)

// operations are what a request's "op" can name. docs/c-api.md has their keys.
var operations = []struct {
	name string
	run  func(*exchange, session.Call) *model.Problem
}{
	{"find", (*exchange).find},
	{"load", (*exchange).load},
	{"choose", (*exchange).choose},
	{"builds", (*exchange).builds},
	{"explain", (*exchange).explain},
	{"driver", (*exchange).driver},
	{"gpus", (*exchange).gpus},
	{"home", (*exchange).home},
	{"flags", (*exchange).flags},
	{"locate", (*exchange).locate},
	{"names", (*exchange).names},
	{"major", (*exchange).major},
	{"wheels", (*exchange).wheels},
	{"activated", (*exchange).activated},
	{"command", (*exchange).command},
	{"read-ahead", (*exchange).readAhead},
	{"start-reading", (*exchange).startReading},
	{"stop-reading", (*exchange).stopReading},
}

func (x *exchange) wanted(load bool) model.Request {
	r := x.request
	return model.Request{
		Kind: model.Kind(r.Get("kind")), Names: r.All("name"), Binaries: r.All("binary"),
		Load: load, Optional: r.Flag("optional"), Global: r.Flag("global"), Partial: r.Flag("partial"),
	}
}

func (x *exchange) kinds() (kinds []model.Kind) {
	for _, kind := range x.request.All("kind") {
		kinds = append(kinds, model.Kind(kind))
	}
	return kinds
}

func (x *exchange) find(call session.Call) *model.Problem { return x.plan(call, false) }
func (x *exchange) load(call session.Call) *model.Problem { return x.plan(call, true) }

func (x *exchange) plan(call session.Call, load bool) *model.Problem {
	return x.addPlan(session.Run(call, func(s *session.Session) (*model.Plan, *model.Problem) { return s.Plan(x.wanted(load)) }))
}

func (x *exchange) activated(call session.Call) *model.Problem {
	return x.addPlan(activation.Plan(call, x.request.Get("format"), x.request.Get("entry")))
}

func (x *exchange) explain(call session.Call) *model.Problem {
	request := x.wanted(false)
	request.Load = request.Kind == "" || request.Kind == model.Library
	return call.Run(func(s *session.Session) *model.Problem {
		text, ok, problem := s.Explanation(report.Style{}, request)
		x.reply.Add("text", strings.TrimSuffix(text, "\n"))
		x.reply.Add("ok", flag(ok))
		return problem
	})
}

func (x *exchange) driver(call session.Call) *model.Problem {
	return call.Run(func(s *session.Session) *model.Problem {
		driver := s.Inventory.Driver()
		x.reply.Add("ok", flag(driver.Path != ""))
		if driver.Path != "" && x.request.Flag("details") {
			x.reply.Add("path", driver.Path)
			x.reply.Add("release", string(driver.Version))
			x.reply.Add("cuda", string(driver.CUDA()))
		}
		return nil
	})
}

func (x *exchange) gpus(call session.Call) *model.Problem {
	return call.Run(func(s *session.Session) *model.Problem {
		for _, gpu := range s.Inventory.GPUs() {
			x.reply.Add("gpu-name", gpu.Name)
			x.reply.Add("gpu-capability", gpu.Capability.String())
		}
		return nil
	})
}

func (x *exchange) home(call session.Call) *model.Problem {
	return call.Run(func(s *session.Session) *model.Problem {
		home, problem := view.Home(s, "")
		if problem == nil {
			x.reply.Add("path", home.Path)
			x.reply.Add("warning", report.Warnings(home.Warnings)...)
		}
		return problem
	})
}

func (x *exchange) flags(call session.Call) *model.Problem {
	return call.Run(func(s *session.Session) *model.Problem {
		flags, problem := view.Flags(s, x.request.All("name"), view.FlagOptions{Compile: true, Link: true, NoRunPath: x.request.Flag("no-rpath")})
		if problem == nil {
			x.reply.Add("cflag", flags.Compile...)
			x.reply.Add("lib", flags.Link...)
			x.reply.Add("warning", report.Warnings(flags.Warnings)...)
		}
		return problem
	})
}

func (x *exchange) locate(call session.Call) *model.Problem {
	return call.Run(func(s *session.Session) *model.Problem {
		paths, problem := s.Locate(x.request.Get("name"), x.kinds())
		x.reply.Add("path", paths...)
		return problem
	})
}

func (x *exchange) names(session.Call) *model.Problem {
	for _, kind := range x.kinds() {
		x.reply.Add("name", catalog.Names(kind)...)
	}
	return nil
}

func (x *exchange) major(call session.Call) *model.Problem {
	return call.Run(func(s *session.Session) *model.Problem {
		for _, name := range x.request.All("for") {
			x.reply.Add("cuda", strconv.Itoa(s.MajorOf(name)))
		}
		return nil
	})
}

func (x *exchange) wheels(call session.Call) *model.Problem {
	return call.Run(func(s *session.Session) *model.Problem {
		wheels, problem := bundle.Wheels(s, x.request.All("name"))
		for _, wheel := range wheels {
			for _, file := range wheel.Files {
				x.reply.Add("wheel", wheel.Name)
				x.reply.Add("wheel-file", file)
				x.reply.Add("wheel-site", wheel.Site)
			}
		}
		return problem
	})
}

func (x *exchange) command(call session.Call) *model.Problem {
	outcome := cli.Run(call, x.request)
	if outcome.Problem != nil && x.request.Flag("api") {
		return outcome.Problem
	}
	x.reply.Add("stdout", outcome.Stdout)
	x.reply.Add("stderr", outcome.Stderr...)
	x.reply.Add("status", strconv.Itoa(outcome.Status))
	for _, setting := range outcome.Settings {
		x.reply.Add("variable", setting.Name)
		x.reply.Add("value", setting.Value)
	}
	for _, record := range outcome.More {
		x.reply.Add(record.Key, record.Value)
	}
	return nil
}
