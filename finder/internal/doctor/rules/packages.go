package rules

import (
	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/model"
)

// These rules tell the troubles for which a package's files show a cause, each under the name of its kind.
var packageRules = []Rule{
	troubleRule("unmet-need"),         // faster-whisper alone: libcublas.so.12 is absent, or out of the loader's reach
	troubleRule("rival-copy"),         // torch for CUDA 12 was seen to preload CUDA 13's libcusparse.so.12
	troubleRule("missing-dependency"), // openimpala links libmpi.so.40, and no MPI is installed
	troubleRule("mismatch"),           // conda's libstdc++ lacks GLIBCXX_3.4.30
	troubleRule("damaged-file"),       // a full disk cut libtorch_cuda.so short
	troubleRule("executable-stack"),   // ctranslate2 4.4 asks for one, which glibc 2.41 refuses
	troubleRule("driver-part"),        // a video loader links libnvcuvid.so.1, which the container wasn't given
	troubleRule("old-driver"),         // torch for CUDA 13 over driver 550
}

func troubleRule(check string) Rule {
	return Rule{check, InPackage, func(fs *facts.Facts) (found []Finding) {
		for _, p := range fs.Parties() {
			for _, t := range p.Troubles {
				if t.Problem != nil && checkOf(t) == check {
					found = append(found, troubleFinding(fs, p, t))
				}
			}
		}
		return found
	}}
}

func checkOf(t facts.Trouble) string {
	if _, isRival := t.Reason().(model.RivalCopy); isRival {
		return "rival-copy"
	}
	if t.Library != "" {
		return "unmet-need"
	}
	switch t.Reason().(type) {
	case model.Unreached:
		return "unmet-need"
	case model.DriverTooOld:
		return "old-driver"
	case model.MissingDriverFile:
		return "driver-part"
	case model.Missing, model.NotLoadedFirst:
		return "missing-dependency"
	case model.Damaged, model.NotShared:
		return "damaged-file"
	case model.ExecStack:
		return "executable-stack"
	}
	return "mismatch"
}

// troubleFinding makes kin of the libraries that a package lacks, and of the packages that lack the same.
func troubleFinding(fs *facts.Facts, p *facts.Package, t facts.Trouble) Finding {
	f := problem(t.Problem.Reason).about(subjectsOfTrouble(fs, p, t)...)
	f.Seen, f.ToCure = t.Seen, []Lack{{p, t.Problem}}
	missing, isMissing := t.Reason().(model.Missing)
	switch {
	case t.Library != "":
		f.Kin = []Subject{loadingOf(p), library(model.Target{Component: t.Library}, p.CUDA)}
	case isMissing:
		f.Kin = []Subject{loadingOf(p), library(missing.Target, 0)}
	}
	if f.Kin != nil {
		f.Reason = model.UnmetNeeds{Problems: []*model.Problem{t.Problem}}
	}
	if isMissing && missing.Target.Component == "" { // As cuDNN 8 is unusable with no zlib.
		f = f.explains(copyAt(fs, missing.NeededBy))
	}
	if model.IsOutOfReach(t.Reason()) {
		return f.affects(p)
	}
	return f.stops(p)
}
