package pydist

import (
	"cmp"
	"slices"
	"strings"
)

// byLikelihood splits distributions into those whose name suggests that they installed a file, the
// likeliest first, and the others. Guessing only saves reading: RECORD has the last word.
func byLikelihood(all []*Distribution, relative string) (likely, others []*Distribution) {
	type guess struct {
		*Distribution
		score int
	}
	var guesses []guess
	clues := cluesIn(relative)
	others = make([]*Distribution, 0, len(all))
	for _, d := range all {
		if score := clues.score(d.name); score > 0 {
			guesses = append(guesses, guess{d, score})
		} else {
			others = append(others, d)
		}
	}
	slices.SortFunc(guesses, func(a, b guess) int {
		if order := cmp.Or(b.score-a.score, len(a.name)-len(b.name)); order != 0 {
			return order
		}
		if a.name == b.name { // The older of two is a failed upgrade's leftover.
			return cmp.Or(b.Version.Compare(a.Version), compareDirs(a.Distribution, b.Distribution))
		}
		return compareDirs(a.Distribution, b.Distribution)
	})
	for _, g := range guesses {
		likely = append(likely, g.Distribution)
	}
	return likely, others
}

// clues is what a file's path tells of its owner's name. The example is "cv2/data/__init__.py".
type clues struct {
	path string // "cv2-data-init-py"
	word string // "cv": the letters that the import name starts with
}

func cluesIn(relative string) clues {
	path := strings.TrimPrefix(NormalizeName(strings.ReplaceAll(relative, "/", "-")), "-")
	return clues{path, path[:len(path)-len(strings.TrimLeft(path, "abcdefghijklmnopqrstuvwxyz"))]}
}

// score is higher the more a name resembles the path, and zero if it does not.
func (c clues) score(name string) (score int) {
	const minLetters = 3 // Fewer match by chance.
	name = strings.ToLower(name)
	shared, _ := matchName(name, c.path)
	shared = len(strings.TrimSuffix(c.path[:shared], "-")) // torch_npu is no likelier than torch.
	if shared >= minLetters {
		score += 4 * shared // porous/ from porous_cuda, or nvidia/cublas/ from nvidia_cublas_cu12
	}
	for word := range strings.SplitSeq(name, "_") {
		if len(word) >= minLetters && strings.Contains(c.path, word) {
			score += len(word) // nvidia/cu13/lib/libcublas.so.13 from nvidia_cublas
		}
	}
	switch {
	case len(c.word) < 2:
	case strings.Contains(name, c.word):
		score += 4 * len(c.word) // cv2/ from opencv_python
	case name[0] == c.word[0] && isSubsequence(c.word, name):
		score += 2 * len(c.word) // sklearn/ from scikit_learn
	}
	return score
}

func isSubsequence(letters, text string) bool {
	for i := range len(text) {
		if letters != "" && text[i] == letters[0] {
			letters = letters[1:]
		}
	}
	return letters == ""
}

// sortByInstallTime puts first the distributions whose RECORD was written nearest in time to a
// file. pip writes a RECORD just after the files in it, and a stat costs much less than a search.
func (e *Environment) sortByInstallTime(distributions []*Distribution, path string) {
	file, _ := e.host.Stat(path)
	distance := make(map[*Distribution]int64, len(distributions))
	for _, d := range distributions {
		record, _ := e.host.Stat(d.recordPath())
		distance[d] = max(record.Modified-file.Modified, file.Modified-record.Modified)
	}
	slices.SortFunc(distributions, func(a, b *Distribution) int {
		if distance[a] != distance[b] {
			return cmp.Compare(distance[a], distance[b])
		}
		return compareDirs(a, b)
	})
}

// staysInSite judges by the start of RECORD. Installers sort the lines, which puts "../" first.
func (d *Distribution) staysInSite() bool {
	const enough = 512
	start, _ := d.env.host.Head(d.recordPath(), enough)
	return !strings.Contains(start, "..")
}
