package rules

import (
	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/trial"
)

// These rules tell what a watched command met, and was not stopped by.
var commandRules = []Rule{
	{"failed-load", Unexplained, survivedLoads},
	{"no-trial", Unexplained, unwatchedLoads},
}

// survivedLoads finds what the command did without. Each of CUDA's libraries gets a remark with its cure, as cuTENSOR
// for CuPy. The rest, such as NCCL's plug-ins, share one.
func survivedLoads(fs *facts.Facts) (found []Finding) {
	if fs.Command == nil {
		return nil
	}
	others, isTold := model.LoadsFailed{IsSurvived: true}, map[string]bool{}
	for _, t := range fs.Command.Survived {
		if t.Problem == nil {
			others.Loads = append(others.Loads, *t.Seen.Load)
		} else if !isTold[t.Library] {
			isTold[t.Library] = true
			found = append(found, Finding{Reason: t.Reason(), IsRemark: true, Seen: t.Seen})
		}
	}
	if others.Loads != nil {
		found = append(found, Finding{Reason: others, IsRemark: true, IsMet: true})
	}
	return found
}

// unwatchedLoads finds the gaps in what was seen, as for a program with jemalloc under glibc 2.28.
func unwatchedLoads(fs *facts.Facts) (found []Finding) {
	if fs.Command == nil {
		return nil
	}
	for _, gap := range fs.Command.Gaps {
		found = append(found, Finding{Reason: gapWords(gap), IsRemark: true, IsMet: true})
	}
	return found
}

func gapWords(gap trial.Gap) model.Words {
	switch gap.Why {
	case trial.FullLog:
		return model.Say("More different loads were made than the log holds, so some went unseen")
	case trial.OldGlibc:
		return model.Say("The loader was not watched, because on Arm that is safe only from glibc 2.35")
	case trial.NoRoomForTLS:
		return model.Say("%s and its children were not watched, because before glibc 2.35 that would leave them too little static TLS", gap.File)
	case trial.NoAuditor:
		return model.Say("The loader was not watched, because it can't be given %s", gap.File).
			Then("The file must exist, and its path have no colon and at most 254 bytes.")
	}
	return model.Say("The loader was not watched, because no log could be made: %s", gap.Error)
}
