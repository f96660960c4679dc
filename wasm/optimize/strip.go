package main

import (
	"regexp"
	"slices"
	"strings"
)

// faults are the calls that report a nil pointer, an index out of range or the like, which is always a bug.
var faults = regexp.MustCompile(`^runtime\.(sigpanic$|goPanic|panic(divide|shift|unsafe|wrap|rangestate|dottype))`)

// unused are the functions that the linker keeps because a flag or a method's name could lead to them.
var unused = regexp.MustCompile(strings.Join([]string{
	// The execution tracer.
	`^runtime\._*trace(Locker\.[A-Ze]|Writer|Buf|Map|Region|Stack|String|Type|Sched|Advance|Event|Sync|Thread|Register|AcquireEnabled|.*CPU)`,
	`^runtime\.(dumpStacks|dumpTypes|makeTraceFrame|fpunwind|startPCForTrace|goStatusToTrace|__wakeableSleep)`,
	// What a fatal error prints after its message.
	`^runtime\.(dopanic_m|traceback[^P]|print(Args|FuncName|createdby|Ancestor|.*CgoTraceback)|funcName|funcline1|show(frame|funcinfo)|goroutineheader)`,
	`^runtime\.(_*hexdump|gcDumpObject|__Frames_|expandCgo|__mspan_.reportZombies|badPointer)`,
	// Profilers, and what GODEBUG, tests or plugins turn on.
	`^runtime\.(.*GoroutineProfile|saveg$|save[bB]lock[eE]vent|__profBuf|schedtrace|dumpScanStats|printScavTrace)`,
	`^runtime\.(.*[cC]heckmark|checkFinalizersAndCleanups|.*GoroutineLeaks|findMaybeRunnable|__synctestBubble|.*UserArena|typesEqual)`,
	// Dates as text, and calls by reflection.
	`^time\.(Time\.(String|Format|[aA]ppendFormat|locabs)|nextStdChunk|tz|__Location_.lookup|initLocal|append(Int|Nano)|absDays)`,
	`^reflect\.(.*abiSeq|newAbiDesc|funcLayout|callMethod|addTypeBits|makeMethodValue)`,
}, "|"))

// complaints are the calls with which the runtime reports a bug of its own, and printers are what they need.
var (
	complaints = regexp.MustCompile(`^runtime\.(throw|fatal|printlock)$`)
	textTakers = regexp.MustCompile(`^runtime\.(throw|fatal|printstring)$`)
	printers   = regexp.MustCompile(`^runtime\.(throw|fatal|print[^pa]|recordForPanic)`)
)

// strip leaves a trap in place of each unused function, and marks the calls that are to become traps.
func strip(m *module, roles map[instruction]role) {
	// fault is a call to any of the faults, which takes the place of each complaint.
	var fault instruction
	isComplaint := map[instruction]bool{}
	for _, f := range m.functions {
		call := with(opCall, f.index)
		if isComplaint[call] = complaints.MatchString(f.name); faults.MatchString(f.name) {
			roles[call], fault = faulting, call
		} else if unused.MatchString(f.name) {
			f.drop()
		}
	}
	for _, f := range m.functions {
		if !strings.HasPrefix(f.name, "runtime.") || printers.MatchString(f.name) || slices.ContainsFunc(f.code, m.saysOutOfMemory) {
			continue
		}
		for at, i := range f.code {
			if isComplaint[i] {
				f.code[at] = fault
			}
		}
	}
}

// outOfMemory is how the runtime's messages start where the host has no more to give. That is no bug, and the caller is told.
var outOfMemory = regexp.MustCompile(`^(runtime: )?(out of memory|cannot allocate memory)`)

func (m *module) saysOutOfMemory(i instruction) bool {
	const longest = 40
	return i.op() == opI64Const && len(i) <= 4 && i.operand()+longest < len(m.memory) && outOfMemory.Match(m.memory[i.operand():][:longest])
}

// A span is the place of some bytes in memory.
type span struct{ start, end int }

// messagesOf finds the constant strings that the runtime throws or prints. It leaves out those of a word
// or less, since the linker lets them share their place with an equal mask of pointers, which has no address in the code.
func messagesOf(m *module) (messages []span) {
	takesText := map[instruction]bool{}
	for _, f := range m.functions {
		takesText[with(opCall, f.index)] = textTakers.MatchString(f.name)
	}
	for _, f := range m.functions {
		// Before such a call stand the text's address, its length, the push and the PC.
		const toLength, toAddress = 3 + pushLength, 10 + pushLength
		for at := toAddress; at < len(f.code); at++ {
			address, length := f.code[at-toAddress], f.code[at-toLength]
			if takesText[f.code[at]] && address.op() == opI64Const && f.code[at-toAddress+1] == storeWord && length.op() == opI64Const && length.operand() > 8 {
				messages = append(messages, span{address.operand(), address.operand() + length.operand()})
			}
		}
	}
	return messages
}
