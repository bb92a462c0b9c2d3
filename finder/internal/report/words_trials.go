package report

import (
	"cmp"
	"fmt"

	"cudapathfinder/finder/internal/model"
)

// TrialLine is ProgressLine for a trial. One with no package is the driver's.
func TrialLine(name string, done, all int) string {
	return fmt.Sprintf("\r%-*.*s", progressWidth, progressWidth, fmt.Sprintf("Trial %d of %d: %s", done+1, all, cmp.Or(printable(name), "the driver")))
}

func trialWords(reason model.Reason, _ model.Cure) words {
	switch r := reason.(type) {
	case model.ActiveEnvironment:
		return say("Examining %s, which %s names, since cudapathfinder's own environment holds nothing of CUDA", r.Prefix, r.Variable).
			then("--python chooses another.")
	}
	return words{}
}
