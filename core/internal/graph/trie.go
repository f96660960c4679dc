package graph

import "math/bits"

// A trie is a set of the numbers below a span, which is 64 times a power of two. It is never changed, so a set
// shares with those that it was made from all but the paths to where they differ. Nil is the empty set.
type trie struct {
	halves [2]*trie
	// word has the members of a leaf.
	word uint64
	size int
}

const leafSpan = 64

// spanOf is the least span that holds n numbers.
func spanOf(n int) int { return leafSpan << bits.Len(uint(n/leafSpan)) }

func leaf(word uint64) *trie { return &trie{word: word, size: bits.OnesCount64(word)} }

func fork(halves [2]*trie) *trie {
	return &trie{halves: halves, size: halves[0].count() + halves[1].count()}
}

func (t *trie) count() int {
	if t == nil {
		return 0
	}
	return t.size
}

func (t *trie) has(i, span int) bool {
	for ; t != nil && span > leafSpan; span /= 2 {
		t = t.halves[min(i&(span/2), 1)]
	}
	return t != nil && t.word>>(i%leafSpan)&1 != 0
}

func (t *trie) with(i, span int) *trie {
	var old trie
	if t != nil {
		old = *t
	}
	if span == leafSpan {
		return leaf(old.word | 1<<(i%leafSpan))
	}
	half := &old.halves[min(i&(span/2), 1)]
	*half = (*half).with(i, span/2)
	return fork(old.halves)
}

// union returns an operand that holds the other, as is usual along a chain.
func (t *trie) union(u *trie) *trie {
	if t.count() < u.count() {
		t, u = u, t
	}
	switch {
	case u == nil || u == t:
		return t
	case u.word&^t.word != 0:
		return leaf(t.word | u.word)
	}
	if halves := [2]*trie{t.halves[0].union(u.halves[0]), t.halves[1].union(u.halves[1])}; halves != t.halves {
		return fork(halves)
	}
	return t
}

// each visits the members in order, with first added to them.
func (t *trie) each(first, span int, visit func(int)) {
	if t == nil {
		return
	}
	for word := t.word; word != 0; word &= word - 1 {
		visit(first + bits.TrailingZeros64(word))
	}
	t.halves[0].each(first, span/2, visit)
	t.halves[1].each(first+span/2, span/2, visit)
}
