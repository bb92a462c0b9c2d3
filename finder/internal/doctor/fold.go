package doctor

import (
	"cmp"
	"slices"

	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/doctor/rules"
	"cudapathfinder/finder/internal/ignore"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/report"
)

// finding is what a rule found, with the rule's own marks.
type finding struct {
	rules.Finding
	check string
	depth rules.Depth
	// text is its reason in words, by which two findings are the same.
	text string
	// isIgnored marks a remark that would be a problem, but for the user's word.
	isIgnored bool
}

// fold tells each cause once, and puts the problems first, in the order of mending. Its result doesn't depend on the
// order of the findings that it is given.
func fold(fs *facts.Facts, found []*finding, ignored ignore.List) []*finding {
	for _, f := range found {
		if f.text = report.Cause(f.Reason); f.ToCure == nil {
			f.ToCure = []rules.Lack{{Problem: &model.Problem{Reason: f.Reason}}}
		}
	}
	putInOrder(found, fs.Parties())
	found = joinKin(absorbSymptoms(joinRepeats(found)))
	if fs.Command != nil {
		found = slices.DeleteFunc(found, func(f *finding) bool { return f.Seen == nil && !f.IsMet })
	}
	for _, f := range found {
		f.applyIgnored(ignored)
	}
	slices.SortStableFunc(found, func(a, b *finding) int { return compareBools(a.IsRemark, b.IsRemark) })
	markPossibleSymptoms(found)
	return found
}

// putInOrder sorts by what the findings say, and by the place of their packages among those examined.
func putInOrder(found []*finding, packages []*facts.Package) {
	place := map[*facts.Package]int{}
	for i, p := range packages {
		place[p] = i + 1
	}
	for _, f := range found {
		slices.SortFunc(f.Affected, func(a, b *facts.Package) int { return place[a] - place[b] })
	}
	firstPlace := func(f *finding) int { return place[cmp.Or(f.Affected...)] }
	slices.SortStableFunc(found, func(a, b *finding) int {
		return cmp.Or(
			cmp.Compare(a.depth, b.depth), cmp.Compare(a.check, b.check), compareBools(a.IsRemark, b.IsRemark),
			cmp.Compare(firstPlace(a), firstPlace(b)), cmp.Compare(a.text, b.text),
		)
	})
}

// compareBools puts false first.
func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// joinRepeats makes one finding of those that say the same, as several packages may of one file. Kin are left for later,
// since each may follow from another cause.
func joinRepeats(found []*finding) (distinct []*finding) {
	first := map[[2]string]*finding{}
	for _, f := range found {
		key := [2]string{f.check, f.text}
		if same := first[key]; same != nil && f.Kin == nil {
			same.join(f)
			same.About, same.Explains = append(slices.Clip(same.About), f.About...), append(slices.Clip(same.Explains), f.Explains...)
		} else {
			first[key], distinct = f, append(distinct, f)
		}
	}
	return distinct
}

// absorbSymptoms merges each finding into the first that explains one of its subjects, and that lies at least as deep.
func absorbSymptoms(found []*finding) []*finding {
	explainers := map[rules.Subject][]int{}
	for i, f := range found {
		for _, subject := range f.Explains {
			explainers[subject] = append(explainers[subject], i)
		}
	}
	causes := newForest(len(found))
	for i, f := range slices.Backward(found) { // So of two that explain each other, the first stays.
		var candidates []int
		for _, subject := range f.About {
			candidates = append(candidates, explainers[subject]...)
		}
		slices.Sort(candidates)
		mayExplain := func(j int) bool { return found[j].depth <= f.depth && causes.rootOf(j) != i }
		if at := slices.IndexFunc(candidates, mayExplain); at >= 0 {
			causes[i] = candidates[at]
		}
	}
	return causes.merge(found, (*finding).absorb)
}

// joinKin makes one finding of those that are best told in one sentence, such as all the libraries that a package lacks.
func joinKin(found []*finding) []*finding {
	type key struct {
		check    string
		isRemark bool
		kin      rules.Subject
	}
	families, first := newForest(len(found)), map[key]int{}
	for i, f := range found {
		for _, kin := range f.Kin {
			k := key{f.check, f.IsRemark, kin}
			if _, isKnown := first[k]; !isKnown {
				first[k] = i
			}
			a, b := families.rootOf(first[k]), families.rootOf(i)
			families[max(a, b)] = min(a, b)
		}
	}
	return families.merge(found, func(eldest, f *finding) {
		eldest.join(f)
		eldest.Reason = joinReasons(eldest.Reason, f.Reason)
	})
}

func joinReasons(first, second model.Reason) model.Reason {
	switch r := first.(type) {
	case model.UnmetNeeds:
		more, _ := second.(model.UnmetNeeds)
		r.Problems = append(r.Problems, more.Problems...)
		return r
	case model.MissingDependencies:
		more, _ := second.(model.MissingDependencies)
		r.Names = append(r.Names, more.Names...)
		return r
	}
	return first
}

// forest has, for each finding, the index of the one that it goes into, or else its own.
type forest []int

func newForest(size int) forest {
	parents := make(forest, size)
	for i := range parents {
		parents[i] = i
	}
	return parents
}

func (parents forest) rootOf(i int) int {
	for parents[i] != i {
		i = parents[i]
	}
	return i
}

// merge returns the roots, each having taken in the rest of its tree.
func (parents forest) merge(found []*finding, takeIn func(root, f *finding)) (roots []*finding) {
	for i, f := range found {
		if root := parents.rootOf(i); root == i {
			roots = append(roots, f)
		} else {
			takeIn(found[root], f)
		}
	}
	return roots
}

// join takes in a finding as an equal.
func (f *finding) join(other *finding) {
	f.IsRemark, f.IsMet = f.IsRemark && other.IsRemark, f.IsMet || other.IsMet
	f.Affected, f.Doubted = append(f.Affected, other.Affected...), append(f.Doubted, other.Doubted...)
	f.ToCure = append(f.ToCure, other.ToCure...)
	f.see(other.Seen)
}

// absorb takes in a symptom. What explains a package's problem is a problem. Curing a symptom would cure nothing, unless
// it lies as deep, as a second broken requirement does.
func (f *finding) absorb(symptom *finding) {
	if !symptom.IsRemark {
		f.IsRemark = f.IsRemark && len(symptom.Affected) == 0
		f.Affected = append(f.Affected, symptom.Affected...)
	}
	if symptom.depth == f.depth {
		f.ToCure = append(f.ToCure, symptom.ToCure...)
	}
	f.IsMet, f.Doubted = f.IsMet || symptom.IsMet, append(f.Doubted, symptom.Doubted...)
	f.see(symptom.Seen)
}

// see keeps the first error that was met, but prefers a failed import to a load that a package hid.
func (f *finding) see(seen *model.Seen) {
	if seen != nil && (f.Seen == nil || f.Seen.Module == "" && seen.Module != "") {
		f.Seen = seen
	}
}

// applyIgnored makes a remark of a problem that the user's words cover: all its packages, or all its libraries.
func (f *finding) applyIgnored(ignored ignore.List) {
	var libraries []string
	for _, lack := range f.ToCure {
		libraries = append(libraries, model.LibrariesOf(lack.Problem.Reason)...)
	}
	if f.IsRemark || !ignored.Covers(f.check, namesOf(f.Affected), libraries) {
		return
	}
	f.IsRemark, f.isIgnored = true, true
	for _, p := range f.Affected {
		f.Doubted = append(f.Doubted, rules.Doubted{Package: p, Doubt: model.Doubt{Guess: model.IsRightlyIgnored, Name: f.check}})
	}
}

// markPossibleSymptoms tells an import's error, which nothing is known to explain, of an earlier problem of its package.
func markPossibleSymptoms(found []*finding) {
	hasProblem := map[*facts.Package]bool{}
	for _, f := range found {
		if failure, ok := f.Reason.(model.ImportFails); ok {
			failure.MayFollow = slices.ContainsFunc(f.Affected, func(p *facts.Package) bool { return hasProblem[p] })
			f.Reason = failure
			continue
		}
		for _, p := range f.Affected {
			hasProblem[p] = hasProblem[p] || !f.IsRemark
		}
	}
}

// namesOf returns the names of some packages, each once. A watched command's program is no package.
func namesOf(packages []*facts.Package) (names []string) {
	isKnown := map[*facts.Package]bool{}
	for _, p := range packages {
		if !isKnown[p] && !p.IsProgram {
			isKnown[p], names = true, append(names, p.Package)
		}
	}
	return names
}
