package resolve

import (
	"fmt"
	"strings"

	"cudapathfinder/finder/internal/model"
)

// nearest returns the known name that a typed one most likely stands for, or "".
func nearest(typed string, known []string) (match string) {
	typed = strings.ToLower(strings.TrimSpace(typed))
	bare := strings.TrimRight(strings.TrimPrefix(strings.TrimPrefix(typed, "nvidia-"), "lib"), "0123456789._-")
	bare = strings.TrimSuffix(bare, "-cu")
	best := max(2, len(bare)/3) + 1
	for _, name := range known {
		lower := strings.ToLower(name)
		if d := min(editDistance(typed, lower), editDistance(bare, lower)); d < best {
			match, best = name, d
		}
	}
	return match
}

// editDistance counts insertions, deletions, substitutions and swaps of neighbours.
func editDistance(a, b string) int {
	rows := make([][]int, len(a)+1)
	for i := range rows {
		rows[i] = make([]int, len(b)+1)
		for j := range rows[i] {
			switch {
			case i == 0 || j == 0:
				rows[i][j] = i + j
			case a[i-1] == b[j-1]:
				rows[i][j] = rows[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				rows[i][j] = 1 + min(rows[i-2][j-2], rows[i-1][j], rows[i][j-1])
			default:
				rows[i][j] = 1 + min(rows[i-1][j-1], rows[i-1][j], rows[i][j-1])
			}
		}
	}
	return rows[len(a)][len(b)]
}

// askedFor names each kind, and how to ask for one from Python and from the command line.
func askedFor(kind model.Kind) (noun, how string) {
	switch kind {
	case model.Headers:
		return "a header set", "find_headers, or --headers"
	case model.Tool:
		return "a tool", "find_tool, or --tool"
	case model.Bitcode:
		return "a bitcode library", "find_bitcode, or --bitcode"
	case model.Static:
		return "a static library", "find_static, or --static"
	}
	return "a library", "find_library, or no option"
}

func unknownName(kind model.Kind, name string) *model.Problem {
	noun, _ := askedFor(kind)
	problem := model.Problemf(model.UnknownName, "%q is not the name of %s that cudapathfinder knows", name, noun)
	var others []string
	for _, other := range model.Kinds {
		if IsName(other, name) {
			noun, how := askedFor(other)
			others = append(others, noun+" ("+how+")")
		}
	}
	known := Names(kind)
	switch match := nearest(name, known); {
	case others != nil:
		problem.Advice = "It is the name of " + strings.Join(others, ", and of ") + "."
	case match != "":
		problem.Advice = fmt.Sprintf("Did you mean %q?", match)
	case kind == model.Library:
		problem.Advice = "The names are: " + strings.Join(known, ", ") + `. A file name, such as "libccl.so.1", works too.`
	default:
		problem.Advice = "The names are: " + strings.Join(known, ", ") + "."
	}
	return problem
}
