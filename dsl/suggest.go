package dsl

import (
	"strings"

	"github.com/pipec-dev/pipec/ir/spell"
)

// maxMisspelt is the length of the longest name that gets a suggestion.
const maxMisspelt = 64

// DidYouMean suggests the candidate that name most likely misspells. It gives
// "" if none is close.
func DidYouMean(name string, candidates []string) string {
	if len(name) > maxMisspelt {
		return ""
	}
	typed := []rune(strings.ToLower(name))
	best, limit := "", (len(typed)+1)/3+1
	for _, candidate := range candidates {
		if candidate == name || len(candidate) > maxMisspelt {
			continue
		}
		if d := editDistance(typed, []rune(strings.ToLower(candidate))); d < limit {
			best, limit = candidate, d
		}
	}
	if best == "" {
		return ""
	}
	return "did you mean " + spell.Name(best) + "?"
}

// editDistance counts insertions, deletions, replacements and swaps of neighbours.
func editDistance(a, b []rune) int {
	older, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		older, above, row = above, row, older
		row[0] = i
		for j := 1; j <= len(b); j++ {
			row[j] = min(above[j-1], above[j], row[j-1]) + 1
			if a[i-1] == b[j-1] {
				row[j] = min(row[j], above[j-1])
			}
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
	}
	return row[len(b)]
}
