package report

import (
	"strings"

	"cudapathfinder/finder/internal/lists"
	"cudapathfinder/finder/internal/model"
)

// plainWords formats a reason that was put into words where it was found.
func plainWords(reason model.Reason, cure model.Cure) words {
	r, isWords := reason.(model.Words)
	if !isWords {
		return words{}
	}
	w := words{cause: sentence(r)}
	if r.Advice != nil && (!r.IsLastResort || len(cure.Commands) == 0) {
		w.advice = strings.TrimSpace(sentence(*r.Advice))
	}
	return w
}

func sentence(w model.Words) string {
	args := make([]any, len(w.Args))
	for i, arg := range w.Args {
		args[i] = argumentText(arg)
	}
	return say(w.Format, args...).cause
}

// argumentText leaves to package fmt what it has no words for.
func argumentText(arg any) any {
	switch a := arg.(type) {
	case model.File:
		return fileText(a)
	case model.Release:
		return releaseText(a)
	case model.GPU:
		return gpuText(a)
	case model.ToolchainPiece:
		return pieceText(a)
	case model.Target:
		return Target(a)
	case model.Skip:
		return Skip(a)
	case model.Seen:
		return seenText(&a)
	case model.CauseOf:
		return Cause(a.Reason)
	case model.AdviceOf:
		return Advice(a.Problem)
	case model.Some:
		return someOf(a)
	case model.Few:
		return fewText(lists.Distinct(a))
	case model.Ending:
		return endingText(a.Status, a.LastWords)
	}
	return arg
}
