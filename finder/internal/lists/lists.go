// Package lists keeps slices free of repeats, in the order that their items first came.
package lists

import "slices"

// AppendNew appends the items that a list doesn't hold yet. It searches the list for each, so it suits short ones.
func AppendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// Distinct returns a new list with each item once.
func Distinct[T comparable](items []T) (each []T) {
	isKnown := map[T]bool{}
	for _, item := range items {
		if !isKnown[item] {
			isKnown[item], each = true, append(each, item)
		}
	}
	return each
}
