package abi

import (
	"strconv"
	"strings"

	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/report"
)

// addPlan puts a plan into the reply. The gate carries out its "load" records.
func (x *exchange) addPlan(plan *model.Plan, problem *model.Problem) *model.Problem {
	if problem != nil {
		return problem
	}
	for _, found := range plan.Found {
		x.addFound(found)
	}
	for _, step := range plan.Steps {
		x.reply.Add("load", flag(step.Loaded)+flag(step.Global)+flag(step.Optional)+step.Name+"/"+step.Path)
	}
	x.reply.Add("ahead", plan.ReadAhead...)
	key := "warning"
	if loadsOf(x.request).LastWord == model.CallersImport && !x.request.Flag("optional") {
		key = "later-warning" // For the caller to give once its import has succeeded.
	}
	x.reply.Add(key, report.Warnings(plan.Warnings)...)
	for _, problem := range plan.PassedOver {
		x.addPassedOver(problem)
	}
	return nil
}

func (x *exchange) addFound(found model.Found) {
	x.reply.Add("name", found.Name)
	x.reply.Add("path", found.Path)
	x.reply.Add("source", string(found.Source))
	x.reply.Add("release", string(found.Version))
	x.reply.Add("cuda", strconv.Itoa(found.CUDA))
	x.reply.Add("was-loaded", flag(found.Loaded))
	x.reply.Add("step", strconv.Itoa(found.Step))
	x.reply.Add("soname", found.SOName)
	x.reply.Add("wheel", found.Wheel)
	x.reply.Add("include", found.IncludeDirs...)
}

func (x *exchange) addPassedOver(problem *model.Problem) {
	x.reply.Add("passed-over", report.Cause(problem.Reason))
	x.reply.Add("passed-over-error", string(problem.Failure))
	x.reply.Add("passed-over-message", report.Problem(problem))
	x.reply.Add("passed-over-missing", strings.Join(problem.Missing(), " "))
	x.reply.Add("passed-over-fixes", strings.Join(problem.Cure.Commands, "\n"))
}

func flag(set bool) string {
	if set {
		return "1"
	}
	return "0"
}
