// Command generator prints the layout of the Go runtime that it was built with, as a C initialiser
// of struct go_layout. It reads its own debug information and code. scripts/go-layout runs it,
// with the path of a second build of it whose data lies elsewhere.
package main

import (
	"debug/dwarf"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime"
	"sort"
	"strings"
)

// Each member of struct go_layout: a type or a variable, and then a path of fields in it. A
// variable is marked with '&'. Versions differ in names, so '|' separates alternatives. With no
// path, it is the size of the type. A path's last step may start with '?' if it can be absent.
var members = [][3]string{
	{"module_names", "runtime.moduledata", "funcnametab"},
	{"module_units", "runtime.moduledata", "cutab"},
	{"module_files", "runtime.moduledata", "filetab"},
	{"module_values", "runtime.moduledata", "pctab"},
	{"module_records", "runtime.moduledata", "pclntable"},
	{"module_functions", "runtime.moduledata", "ftab"},
	{"module_text", "runtime.moduledata", "text"},
	{"module_data_start", "runtime.moduledata", "noptrdata"},
	{"module_data_end", "runtime.moduledata", "enoptrbss"},
	{"module_function_data", "runtime.moduledata", "gofunc"},
	{"function_flags", "runtime._func", "flag"},
	{"function_bytes", "runtime._func", ""},
	{"inlined_name", "runtime.inlinedCall", "nameOff|func_"},
	{"inlined_parent_pc", "runtime.inlinedCall", "parentPc"},
	{"inlined_bytes", "runtime.inlinedCall", ""},
	{"g_stack_top", "runtime.g", "stack.hi"},
	{"g_sp", "runtime.g", "sched.sp"},
	{"g_pc", "runtime.g", "sched.pc"},
	{"g_status", "runtime.g", "atomicstatus"},
	{"g_id", "runtime.g", "goid"},
	{"g_wait_reason", "runtime.g", "waitreason"},
	{"g_start_pc", "runtime.g", "startpc"},
	{"waiter_g", "runtime.sudog", "g"},
	{"waiter_left", "runtime.sudog", "prev"},
	{"waiter_right", "runtime.sudog", "next"},
	{"waiter_address", "runtime.sudog", "elem.?vu"},
	{"waiter_next", "runtime.sudog", "waitlink"},
	{"semaphore_tree", "runtime.semaRoot", "treap"},
	{"semaphore_waiters", "runtime.semaRoot", "nwait"},
	{"semaphores_bytes", "&runtime.semtable", ""},
	{"bucket_next", "runtime.bucket", "allnext"},
	{"bucket_object_bytes", "runtime.bucket", "size"},
	{"bucket_depth", "runtime.bucket", "nstk"},
	{"bucket_bytes", "runtime.bucket", ""},
	{"record_allocations", "runtime.memRecord", "active.allocs"},
	{"record_frees", "runtime.memRecord", "active.frees"},
	{"stats_count", "&runtime.memstats", "numgc"},
	{"stats_forced", "&runtime.memstats", "numforcedgc"},
	{"stats_paused", "&runtime.memstats", "pause_total_ns"},
	{"stats_pauses", "&runtime.memstats", "pause_ns"},
	{"stats_pause_ends", "&runtime.memstats", "pause_end"},
	{"stats_last_end", "&runtime.memstats", "last_gc_nanotime"},
	{"stats_cpu_share", "&runtime.memstats", "gc_cpu_fraction"},
	{"stats_deltas", "&runtime.memstats", "heapStats.stats"},
	{"delta_stacks", "runtime.heapStatsDelta", "inStacks"},
	{"delta_bytes", "runtime.heapStatsDelta", ""},
	{"pacer_percent", "&runtime.gcController", "gcPercent"},
	{"pacer_limit", "&runtime.gcController", "memoryLimit"},
	{"pacer_percent_goal", "&runtime.gcController", "gcPercentHeapGoal"},
	{"pacer_least_goal", "&runtime.gcController", "sweepDistMinTrigger"},
	{"pacer_marked", "&runtime.gcController", "heapMarked"},
	{"pacer_in_use", "&runtime.gcController", "heapInUse"},
	{"pacer_free", "&runtime.gcController", "heapFree"},
	{"pacer_allocated", "&runtime.gcController", "totalAlloc"},
	{"pacer_freed", "&runtime.gcController", "totalFree"},
	{"pacer_mapped", "&runtime.gcController", "mappedReady"},
	{"work_cycles", "&runtime.work", "cycles"},
	{"work_forced", "&runtime.work", "userForced"},
	{"work_began", "&runtime.work", "tSweepTerm"},
	{"work_marking", "&runtime.work", "tMark"},
	{"work_marked", "&runtime.work", "tMarkTerm"},
	{"work_ended", "&runtime.work", "tEnd"},
	{"work_heap_at_end", "&runtime.work", "heap1"},
	{"work_heap_marked", "&runtime.work", "heap2"},
	{"scheduler_resized", "&runtime.sched", "procresizetime"},
	{"scheduler_earlier_cpu", "&runtime.sched", "totaltime"},
}

// In the order of enum go_global.
var globals = []string{"memstats", "gcController", "work", "sched", "gomaxprocs", "semtable", "allgs",
	"mbuckets", "MemProfileRate"}

const maxHints = 12

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

type program struct {
	file    *elf.File
	debug   *dwarf.Data
	types   map[string]dwarf.Offset
	symbols map[string]elf.Symbol
}

func open(path string) *program {
	p := &program{file: must(elf.Open(path)), types: map[string]dwarf.Offset{},
		symbols: map[string]elf.Symbol{}}
	p.debug = must(p.file.DWARF())
	for _, symbol := range must(p.file.Symbols()) {
		p.symbols[symbol.Name] = symbol
	}
	for reader := p.debug.Reader(); ; {
		entry := must(reader.Next())
		if entry == nil {
			return p
		}
		name, _ := entry.Val(dwarf.AttrName).(string)
		if of, ok := entry.Val(dwarf.AttrType).(dwarf.Offset); ok && entry.Tag == dwarf.TagVariable {
			p.types["&"+name] = of
		} else if entry.Tag == dwarf.TagStructType {
			p.types[name] = entry.Offset
		}
	}
}

func findField(of dwarf.Type, names string) *dwarf.StructField {
	switch t := of.(type) {
	case *dwarf.TypedefType:
		return findField(t.Type, names)
	case *dwarf.StructType:
		for _, field := range t.Field {
			if strings.Contains("|"+names+"|", "|"+field.Name+"|") {
				return field
			}
		}
	}
	return nil
}

func (p *program) offset(owner, path string) (offset int64) {
	at, known := p.types[owner]
	if !known {
		log.Fatalf("this Go has no %s", owner)
	}
	of := must(p.debug.Type(at))
	if path == "" {
		return of.Size()
	}
	for _, step := range strings.Split(path, ".") {
		if field := findField(of, strings.TrimPrefix(step, "?")); field != nil {
			offset, of = offset+field.ByteOffset, field.Type
		} else if step[0] != '?' {
			log.Fatalf("this Go's %s has no %s", owner, path)
		}
	}
	return offset
}

func (p *program) bytes(address, size uint64) []byte {
	bytes := make([]byte, size)
	for _, segment := range p.file.Progs {
		if segment.Type == elf.PT_LOAD && address-segment.Vaddr < segment.Filesz {
			must(segment.ReadAt(bytes, int64(address-segment.Vaddr)))
		}
	}
	return bytes
}

// What a function's RIP-relative operands point to in the program's data. It must agree with
// list_references in globals.c, which also leaves any immediate operand out of account.
func (p *program) references(function elf.Symbol) (targets []uint64) {
	code := p.bytes(function.Value, function.Size)
	for at := 1; at+4 <= len(code); at++ {
		target := function.Value + uint64(at+4) + uint64(int32(binary.LittleEndian.Uint32(code[at:])))
		if code[at-1]&0xc7 == 0x05 && target >= p.symbols["runtime.noptrdata"].Value &&
			target < p.symbols["runtime.enoptrbss"].Value {
			targets = append(targets, target)
		}
	}
	return targets
}

// The runtime's plain functions, the smallest first: those change least between releases.
func (p *program) runtimeFunctions() (functions []elf.Symbol) {
	plain := regexp.MustCompile(`^runtime\.(\(\*\w+\)\.)?\w+$`)
	for name, symbol := range p.symbols {
		_, hasTwin := p.symbols[name+".abi0"]
		if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && plain.MatchString(name) && !hasTwin {
			functions = append(functions, symbol)
		}
	}
	sort.Slice(functions, func(i, j int) bool {
		a, b := functions[i], functions[j]
		return a.Size < b.Size || a.Size == b.Size && a.Name < b.Name
	})
	return functions
}

// Bytes that only look like a reference point elsewhere in a build whose data has moved.
func (p *program) refersTo(function, global string, offset uint64) bool {
	for _, target := range p.references(p.symbols[function]) {
		if target == p.symbols[global].Value+offset {
			return true
		}
	}
	return false
}

// One reference from each of some functions, to as many different fields as there are.
func (p *program) printHints(name string, functions []elf.Symbol, moved *program) {
	global := p.symbols["runtime."+name]
	usedOffsets, usedFunctions := map[uint64]bool{}, map[string]bool{}
	fmt.Printf("        {/* %s */\n", name)
	for _, allowRepeats := range []bool{false, true} {
		for _, function := range functions {
			for index, target := range p.references(function) {
				offset := target - global.Value
				if offset < global.Size && len(usedFunctions) < maxHints &&
					!usedFunctions[function.Name] && (allowRepeats || !usedOffsets[offset]) &&
					moved.refersTo(function.Name, global.Name, offset) {
					usedOffsets[offset], usedFunctions[function.Name] = true, true
					fmt.Printf("         {%q, %d, %d},\n", function.Name, index, offset)
				}
			}
		}
	}
	if len(usedFunctions) == 0 {
		log.Fatalf("no function of this Go refers to %s", name)
	}
	fmt.Println("        },")
}

func (p *program) printWaitReasons() {
	table := p.symbols["runtime.waitReasonStrings"]
	for pairs := p.bytes(table.Value, table.Size); len(pairs) > 0; pairs = pairs[16:] {
		fmt.Printf("        %q,\n",
			p.bytes(binary.LittleEndian.Uint64(pairs), binary.LittleEndian.Uint64(pairs[8:])))
	}
}

func main() {
	p, moved := open(must(os.Executable())), open(os.Args[1])
	fmt.Printf("/* Generated by scripts/go-layout from %s. */\n{\n", runtime.Version())
	fmt.Printf("    .minor_version = %s,\n", regexp.MustCompile(`\d+`).FindAllString(runtime.Version(), 2)[1])
	for _, member := range members {
		fmt.Printf("    .%s = %d,\n", member[0], p.offset(member[1], member[2]))
	}
	fmt.Println("    .wait_reasons = {")
	p.printWaitReasons()
	fmt.Println("    },\n    .hints = {")
	functions := p.runtimeFunctions()
	for _, global := range globals {
		p.printHints(global, functions, moved)
	}
	fmt.Println("    },\n},")
}
