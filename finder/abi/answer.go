package abi

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"

	"cudapathfinder/finder"
	"cudapathfinder/finder/abi/wire"
)

// version is set by the build. A plain "go build" leaves it empty, and then suits any package.
var version string

// call is one request, and its reply so far.
type call struct {
	finder.Finder
	request, reply wire.Message
}

func answer(body string) (reply wire.Message) {
	defer func() {
		if cause := recover(); cause != nil {
			reply = errorReply(nil, fmt.Errorf("a bug in cudapathfinder: %v\n%s", cause, debug.Stack()))
		}
	}()
	request, err := wire.Decode(body)
	if err != nil {
		return errorReply(nil, invalid(err.Error()))
	}
	if theirs := request.Get("package"); theirs != "" && version != "" && theirs != version {
		return errorReply(nil, fmt.Errorf("the cudapathfinder package is version %s, but its library is %s: reinstall it", theirs, version))
	}
	c := &call{request: request}
	c.Finder = finder.Finder{Search: searchOf(request), Process: processOf(request), Debug: func(trace string) { c.reply.Add("debug", trace) }}
	if err := c.run(); err != nil {
		return errorReply(c.reply, err)
	}
	return c.reply
}

func invalid(message string) error {
	return &finder.Error{Failure: finder.ErrInvalid, Message: message}
}

// failureOf returns an error's class. One that is not the finder's is a fault of our own.
func failureOf(err error) finder.Failure {
	if known, ok := errors.AsType[*finder.Error](err); ok {
		return known.Failure
	}
	return finder.ErrBroken
}

func errorReply(reply wire.Message, err error) wire.Message {
	reply.Add("error", string(failureOf(err)))
	reply.Add("message", err.Error())
	return reply
}

func searchOf(request wire.Message) finder.Search {
	besideCUDA, _ := strconv.Atoi(request.Get("beside-cuda")) // Absent means unknown.
	return finder.Search{
		CUDA: request.Get("cuda"), Prefer: request.Get("prefer"), Roots: request.All("root"),
		Beside: request.Get("beside"), BesideCUDA: besideCUDA,
	}
}

func processOf(request wire.Message) *finder.Process {
	process := &finder.Process{
		OS: runtime.GOOS, Arch: runtime.GOARCH,
		Env: request.All("env"), LoaderPath: request.All("loader-path"), Self: request.Get("self"),
	}
	for _, value := range request.All("loaded") {
		name, path, _ := strings.Cut(value, "/")
		process.Loaded = append(process.Loaded, finder.Loaded{Name: name, Path: path})
	}
	if prefixes := request.All("prefix"); len(prefixes) > 0 {
		process.Python = &finder.Python{Path: request.All("sys-path"), Prefix: prefixes[0], BasePrefix: request.Get("base-prefix")}
	}
	return process
}
