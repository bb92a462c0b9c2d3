package abi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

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
		text = style.Error(failureOf(err), err.Error())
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
	case "doctor":
		return c.doctor()
	case "needs":
		return c.needs()
	case "run", "env":
		return c.environment(name == "run")
	case "activate":
		return c.activation(c.Activate, true)
	case "deactivate":
		return c.activation(c.Deactivate, false)
	case "home":
		return c.home()
	case "flags":
		return c.flags()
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

func (c *command) doctor() (string, error) {
	diagnosis, err := c.Diagnose()
	if err != nil {
		return "", err
	}
	c.failed = diagnosis.Problems() > 0
	return c.style.Diagnosis(diagnosis, c.request.Get("package"), c.request.Get("python")), nil
}

func (c *command) needs() (string, error) {
	needs, err := c.Needs(c.request.Get("for"), c.request.Get("cwd"))
	if err != nil {
		return "", err
	}
	c.failed = len(needs.Unmet()) > 0
	return c.style.Needs(needs), nil
}

// environment hands the variables to the caller for run, and prints them for env.
func (c *command) environment(run bool) (string, error) {
	shell := c.request.Get("shell")
	if shell == "" && c.Process.Windows() {
		shell = "powershell"
	}
	if shell != "" && !slices.Contains(report.Shells, shell) {
		return "", invalid(fmt.Sprintf("%.40q is not a shell that cudapathfinder knows", shell))
	}
	variables, err := c.Environment(c.request.All("for"), c.request.Get("cwd"), c.request.Flag("build"))
	if err != nil {
		return "", err
	}
	if c.warn(variables.Warnings); !run {
		return c.style.Variables(variables, shell), nil
	}
	for _, setting := range variables.Settings {
		c.reply.Add("variable", setting.Name)
		c.reply.Add("value", setting.Value)
	}
	return "", nil
}

func (c *command) activation(change func(sites, packages []string) (*finder.Activation, error), activating bool) (string, error) {
	outcome, err := change(c.request.All("site"), c.request.All("for"))
	if err != nil {
		return "", err
	}
	c.warn(outcome.Warnings)
	return c.style.Activation(outcome, activating), nil
}

func (c *command) home() (string, error) {
	home, err := c.Home(c.request.Get("dir"))
	if err != nil {
		return "", err
	}
	c.warn(home.Warnings)
	return c.style.Home(home), nil
}

func (c *command) flags() (string, error) {
	compile, link := c.request.Flag("cflags"), c.request.Flag("libs")
	flags, err := c.Flags(c.request.All("name"), compile || !link, link || !compile)
	if err != nil {
		return "", err
	}
	return c.style.Flags(flags, c.Process.Windows()), nil
}

func (c *command) warn(warnings []string) {
	for _, warning := range warnings {
		c.reply.Add("stderr", "cudapathfinder: warning: "+warning+"\n")
	}
}
