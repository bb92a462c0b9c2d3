package abi

import (
	"cmp"
	"errors"
	"fmt"

	"cudapathfinder/finder"
	"cudapathfinder/finder/internal/report"
)

// The command line's exit statuses.
const statusOK, statusProblem, statusUsage = "0", "1", "2"

// command is one run of the command line. Its reply is what to print, and the exit status.
type command struct {
	*call
	style finder.Style
	// failed is set by a command that has reported a problem in its own way.
	failed bool
}

func (c *call) command() {
	style := finder.Style{JSON: c.request.Flag("json"), Colour: c.request.Flag("terminal") && report.Coloured(c.Process)}
	cmd := &command{call: c, style: style}
	text, err := cmd.output()
	status := statusOK
	if err != nil {
		failure := finder.ErrBroken
		if known, ok := errors.AsType[*finder.Error](err); ok {
			failure = known.Failure
		}
		text = style.Error(failure, err.Error())
		c.reply.Add("stderr", "cudapathfinder: "+err.Error()+"\n")
	}
	switch {
	case errors.Is(err, finder.ErrInvalid):
		status = statusUsage
	case err != nil || cmd.failed:
		status = statusProblem
	}
	c.reply.Add("stdout", text)
	c.reply.Add("status", status)
}

// output returns what the command prints. With an error, that is ignored.
func (c *command) output() (string, error) {
	switch name := c.request.Get("command"); name {
	case "list":
		components, err := c.List()
		return c.style.List(components), err
	case "find":
		return c.find()
	case "explain":
		return c.explain()
	default:
		return "", invalid(fmt.Sprintf("%.40q is not a command", name))
	}
}

func (c *command) kind() finder.Kind {
	return cmp.Or(finder.Kind(c.request.Get("kind")), finder.Library)
}

func (c *command) find() (string, error) {
	// The path of a header set is of use even where its companions are missing.
	plan, err := c.Plan(finder.Request{Kind: c.kind(), Names: []string{c.request.Get("name")}, Partial: true})
	if err != nil {
		return "", err
	}
	return c.style.Found(c.kind(), plan.Found[0]), nil
}

func (c *command) explain() (string, error) {
	request := finder.Request{Kind: c.kind(), Names: c.request.All("name"), Load: c.kind() == finder.Library}
	text, ok, err := c.ExplainIn(c.style, request)
	c.failed = !ok
	return text, err
}
