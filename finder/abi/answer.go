package abi

import (
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"

	"cudapathfinder/finder/abi/wire"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/session"
	pep440 "cudapathfinder/finder/internal/version"
)

// version is set by the build. A plain "go build" leaves it empty, and then suits any package.
var version string

// exchange is one request, and its reply so far.
type exchange struct {
	request, reply wire.Message
}

func answer(body string) (reply wire.Message) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case wantNVML:
			reply.Add("nvml", cause.path)
		default:
			reply = withError(nil, model.Fail(model.Broken, model.Say("a bug in cudapathfinder: %v", cause).
				Then("%s", string(debug.Stack()))))
		}
	}()
	request, err := wire.Decode(body)
	if err != nil {
		return withError(nil, model.Fail(model.Invalid, model.Say("%v", err)))
	}
	x := &exchange{request: request}
	if problem := x.run(); problem != nil {
		return withError(x.reply, problem)
	}
	return x.reply
}

func (x *exchange) run() *model.Problem {
	if theirs := x.request.Get("package"); theirs != "" && version != "" && theirs != version {
		return model.Fail(model.Broken, model.Say("the cudapathfinder package is version %s, but its library is %s: reinstall it", theirs, version))
	}
	call := session.Call{
		Disk: host.Native{}, Process: processOf(x.request), Options: optionsOf(x.request),
		Progress: showProgress, Loads: loadsOf(x.request),
		Debug: func(trace string) { x.reply.Add("debug", trace) }, AskNVML: x.askNVML,
	}
	for _, op := range operations {
		if op.name == x.request.Get("op") {
			return x.asFailedSearch(call, op.run(x, call))
		}
	}
	return model.Fail(model.Invalid, model.NoSuchChoice{Of: model.OfOperations, Value: x.request.Get("op")})
}

func withError(reply wire.Message, problem *model.Problem) wire.Message {
	reply.Add("error", string(problem.Failure))
	reply.Add("message", report.Problem(problem))
	reply.Add("missing", problem.Missing()...)
	reply.Add("fix", problem.Cure.Commands...)
	return reply
}

func optionsOf(request wire.Message) model.Options {
	besideCUDA, _ := strconv.Atoi(request.Get("beside-cuda")) // Absent means unknown.
	return model.Options{
		CUDA: request.Get("cuda"), Prefer: request.Get("prefer"), Roots: request.All("root"),
		Beside: request.Get("beside"), BesideCUDA: besideCUDA, Caller: request.Get("caller"),
		GPUs: request.All("gpu"), Driver: request.Get("driver"),
	}
}

func processOf(request wire.Message) *model.Process {
	process := &model.Process{
		OS: runtime.GOOS, Arch: runtime.GOARCH,
		Env: request.All("env"), LoaderPath: request.All("loader-path"), Self: request.Get("self"),
	}
	for _, value := range request.All("loaded") {
		name, path, _ := strings.Cut(value, "/")
		process.Loaded = append(process.Loaded, model.Loaded{Name: name, Path: path})
	}
	if prefixes := request.All("prefix"); len(prefixes) > 0 {
		process.Python = &model.Python{
			Path: request.All("sys-path"), Prefix: prefixes[0], BasePrefix: request.Get("base-prefix"),
			Version: pep440.Version(request.Get("python")), Implementation: request.Get("implementation"),
			Executable: request.Get("executable"), Launcher: request.Get("launcher"),
		}
		if process.Python.Launcher != "" {
			process.Self = "" // What lies beside our library is the launcher's, and not this Python's.
		}
	}
	return process
}
