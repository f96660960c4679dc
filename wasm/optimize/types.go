package main

import "reflect"

// Offsets in a type's descriptor, from internal/abi/type.go.
const (
	typeFlags = 20
	typeKind  = 23
	typeEqual = 24
	typeName  = 40 // and the pointer to this type, which only reflection reads
	typeMore  = 48 // what its kind adds
)

// A type's flags.
const (
	hasMethods    = 1
	nameHasStar   = 2
	isPlainMemory = 8
	masksOnDemand = 16
)

// A name's flags.
const nameHasTag, nameHasPackage = 2, 4

// moreSize is the size of what each kind adds to a descriptor. It opens with some pointers, to types or to a function.
var moreSize = map[reflect.Kind]struct{ bytes, pointers int }{
	reflect.Array: {24, 1}, reflect.Chan: {16, 1}, reflect.Func: {8, 0}, reflect.Interface: {32, 0},
	reflect.Map: {88, 4}, reflect.Pointer: {8, 1}, reflect.Slice: {8, 1}, reflect.Struct: {32, 0},
}

// keptTypes copies what the runtime reads of the descriptors. Reflection can
// then list the fields only of a struct that has a tag: on any other it faults.
type keptTypes struct {
	memory
	layout layout
	kept   memory
	seen   map[int]bool
	// methods are the addresses of those of concrete types, and asked the names of those of interfaces.
	methods []int
	asked   map[string]bool
}

func newKeptTypes(m *module) *keptTypes {
	return &keptTypes{memory: m.memory, layout: m.layout, kept: make(memory, len(m.memory)), seen: map[int]bool{}, asked: map[string]bool{}}
}

func (k *keptTypes) copy(at, size int) { copy(k.kept[at:], k.memory[at:at+size]) }

// keep keeps the type at an address, and returns the addresses of the types and functions that it needs.
func (k *keptTypes) keep(t int) (needs []int) {
	if k.seen[t] {
		return nil
	}
	k.seen[t] = true
	if !k.isDescriptor(t) {
		// It is a function that hashes or compares, with a size that it may have captured, or a number that happens to lie here.
		k.copy(t, 16)
		return []int{k.pointer(t)}
	}
	kind, flags := reflect.Kind(k.memory[t+typeKind]), k.memory[t+typeFlags]
	needs = []int{k.pointer(t + typeEqual)}
	more, end := t+typeMore, t+typeMore+moreSize[kind].bytes
	k.copy(t, typeName)
	k.kept[t+typeFlags] &^= nameHasStar
	k.copy(more, end-more)
	for i := range moreSize[kind].pointers {
		needs = append(needs, k.pointer(more+8*i))
	}
	if flags&hasMethods != 0 {
		needs, end = append(needs, k.noteMethods(end)...), end+16
	}
	switch kind {
	case reflect.Func:
		const variadic = 1 << 15
		for i := range k.half(more) + k.half(more+2)&^variadic {
			k.copy(end+8*i, 8)
			needs = append(needs, k.pointer(end+8*i))
		}
	case reflect.Interface:
		k.keepName(k.pointer(more))
		for i := range k.pointer(more + 16) {
			method := k.pointer(more+8) + 8*i
			k.copy(method, 8)
			k.keepName(k.nameAt(method))
			k.asked[k.text(k.nameAt(method))] = true
		}
	case reflect.Struct:
		isHashedByField := k.pointer(t+typeEqual) != 0 && flags&isPlainMemory == 0
		needs = append(needs, k.keepFields(more, isHashedByField || flags&masksOnDemand != 0)...)
	}
	return needs
}

func (k *keptTypes) isDescriptor(t int) bool {
	size, kind, alignment := k.pointer(t), reflect.Kind(k.memory[t+typeKind]), k.memory[t+typeKind-1]
	return t%8 == 0 && size < firstFunction*pcsOfFunction && kind > reflect.Invalid && kind <= reflect.UnsafePointer && 8%max(alignment, 1) == 0
}

// keepFields returns the types of the fields that it keeps. Each field is a name, a type and an offset.
func (k *keptTypes) keepFields(more int, forRuntime bool) (types []int) {
	const size = 24
	first, count, hasTag := k.pointer(more+8), k.pointer(more+16), false
	for i := range count {
		hasTag = hasTag || k.memory[k.pointer(first+size*i)]&nameHasTag != 0
	}
	if !hasTag && !forRuntime {
		clear(k.kept[more:][:16])
		return nil
	}
	for i := range count {
		field := first + size*i
		k.copy(field+8, size-8)
		if name := k.pointer(field); hasTag || k.text(name) == "_" {
			k.copy(field, 8)
			k.keepName(name)
		}
		types = append(types, k.pointer(field+8))
	}
	return types
}

// noteMethods reads an abi.UncommonType, and returns the code of its methods. Each is a name, a type, and two functions' numbers.
func (k *keptTypes) noteMethods(uncommon int) (code []int) {
	k.copy(uncommon, 16)
	k.keepName(k.nameAt(uncommon))
	for i := range k.half(uncommon + 4) {
		method := uncommon + k.word(uncommon+8) + 16*i
		k.methods = append(k.methods, method)
		code = append(code, k.word(method+8)*pcsOfFunction)
	}
	return code
}

// nameAt returns the address of the name whose offset is stored at an address.
func (k *keptTypes) nameAt(at int) int { return k.layout.types + k.word(at) }

func (k *keptTypes) text(name int) string { return string(new(cursor(k.memory[name+1:])).sized()) }

func (k *keptTypes) keepName(name int) {
	if name <= k.layout.types {
		return
	}
	rest := cursor(k.memory[name+1:])
	if rest.sized(); k.memory[name]&nameHasTag != 0 {
		rest.sized()
	}
	end := len(k.memory) - len(rest)
	if k.memory[name]&nameHasPackage != 0 {
		k.keepName(k.nameAt(end))
		end += 4
	}
	k.copy(name, end-name)
}

// eraseOthers leaves what is kept, and the methods that an interface could ask for.
func (k *keptTypes) eraseOthers() {
	for _, method := range k.methods {
		if k.asked[k.text(k.nameAt(method))] {
			k.copy(method, 12)
			k.keepName(k.nameAt(method))
		}
	}
	copy(k.memory[k.layout.types:k.layout.itabs], k.kept[k.layout.types:])
}
