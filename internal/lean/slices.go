package lean

import "slices"

// Replace is slices.Replace for new items that lie outside the old ones. It takes a fraction of the bytes for each type that it is used on.
func Replace[T any](items []T, from, to int, with ...T) []T {
	tail, size := items[to:], len(items)-(to-from)+len(with)
	items = append(items, with[:max(size-len(items), 0)]...)
	copy(items[from+len(with):], tail)
	copy(items[from:], with)
	return items[:size]
}

// Insert is slices.Insert, by Replace.
func Insert[T any](items []T, at int, with ...T) []T { return Replace(items, at, at, with...) }

// Covers reports whether each of some items is among all.
func Covers[T comparable](all, some []T) bool {
	return !slices.ContainsFunc(some, func(item T) bool { return !slices.Contains(all, item) })
}
