package model

// Words is a Reason that no code inspects, and so is only a sentence. It is formatted late, since most reasons are
// never shown. Package report puts these kinds of argument into words, each for a %s: File, Release, GPU,
// ToolchainPiece, Target, Skip, Seen, and those below.
type Words struct {
	// Format gives one sentence, with no full stop.
	Format string
	Args   []any
	// Advice is a cure that is not a command, in whole sentences. It may be nil.
	Advice *Words
	// IsLastResort says that the advice is given only where there is no command.
	IsLastResort bool
}

// Say makes Words.
func Say(format string, args ...any) Words { return Words{Format: format, Args: args} }

// Then adds advice.
func (w Words) Then(format string, args ...any) Words {
	w.Advice = &Words{Format: format, Args: args}
	return w
}

// OrElse adds advice for where there is no command.
func (w Words) OrElse(format string, args ...any) Words {
	w.IsLastResort = true
	return w.Then(format, args...)
}

// Arguments of Say.
type (
	// CauseOf is another reason's sentence.
	CauseOf struct{ Reason Reason }
	// AdviceOf is what to do about a problem, besides running its commands.
	AdviceOf struct{ Problem *Problem }
	// Some reads as "a and 2 more".
	Some []string
	// Few reads as "a, b and c", and only counts any more.
	Few []string
	// Ending reads as "ends with status 1, after printing: ...". On Linux a negative status is a signal.
	Ending struct {
		Status    int
		LastWords string
	}
)
