// Package scratch reuses working memory.
package scratch

// Resize returns s with length n and any content, in the same memory if that is large enough.
func Resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}
