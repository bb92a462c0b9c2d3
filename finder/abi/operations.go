package abi

import (
	"fmt"
	"strconv"

	"cudapathfinder/finder"
)

func (c *call) run() error {
	if path := c.request.Get("refused"); path != "" {
		return finder.Refused(path, c.request.Get("loader-said"), c.request.All("kept"))
	}
	switch op := c.request.Get("op"); op {
	case "find":
		return c.addPlan(c.Plan(c.wanted(false)))
	case "load":
		return c.addPlan(c.Plan(c.wanted(true)))
	case "activated":
		return c.addPlan(c.PlanActivated(c.request.Get("format"), c.request.Get("entry")))
	case "home":
		home, err := c.Home("")
		if err == nil {
			c.reply.Add("path", home.Path)
		}
		return err
	case "explain":
		return c.explain()
	case "command":
		c.command()
		return nil
	case "driver":
		has, err := c.HasDriver()
		c.reply.Add("ok", flag(has))
		return err
	case "locate":
		paths, err := c.Locate(c.request.Get("name"), c.kinds()...)
		c.reply.Add("path", paths...)
		return err
	case "names":
		for _, kind := range c.kinds() {
			c.reply.Add("name", finder.Names(kind)...)
		}
		return nil
	default:
		return invalid(fmt.Sprintf("%.40q is not an operation", op))
	}
}

func (c *call) kinds() (kinds []finder.Kind) {
	for _, kind := range c.request.All("kind") {
		kinds = append(kinds, finder.Kind(kind))
	}
	return kinds
}

func (c *call) wanted(load bool) finder.Request {
	r := c.request
	return finder.Request{
		Kind: finder.Kind(r.Get("kind")), Names: r.All("name"), Binaries: r.All("binary"),
		Load: load, Optional: r.Flag("optional"), Global: r.Flag("global"), Partial: r.Flag("partial"),
	}
}

func (c *call) addPlan(plan *finder.Plan, err error) error {
	if err != nil {
		return err
	}
	for _, found := range plan.Found {
		c.addFound(found)
	}
	for _, step := range plan.Steps {
		c.reply.Add("load", flag(step.Loaded)+flag(step.Global)+flag(step.Optional)+step.Name+"/"+step.Path)
	}
	c.reply.Add("warning", plan.Warnings...)
	for _, problem := range plan.PassedOver {
		c.reply.Add("passed-over", problem.Cause)
	}
	return nil
}

func (c *call) addFound(found finder.Found) {
	c.reply.Add("name", found.Name)
	c.reply.Add("path", found.Path)
	c.reply.Add("source", string(found.Source))
	c.reply.Add("release", found.Version)
	c.reply.Add("cuda", strconv.Itoa(found.CUDA))
	c.reply.Add("was-loaded", flag(found.Loaded))
	c.reply.Add("step", strconv.Itoa(found.Step))
	c.reply.Add("include", found.IncludeDirs...)
}

func (c *call) explain() error {
	request := c.wanted(false)
	request.Load = request.Kind == "" || request.Kind == finder.Library
	text, ok, err := c.Explain(request)
	c.reply.Add("text", text)
	c.reply.Add("ok", flag(ok))
	return err
}

func flag(set bool) string {
	if set {
		return "1"
	}
	return "0"
}
