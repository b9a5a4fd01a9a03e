// Command lab is a Go program with known troubles. Its arguments are commands, each with a number.
// So is each line of its input, after which it prints "done".
package main

import (
	"bufio"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
)

var (
	ledger   = new(sync.Mutex)
	index    sync.RWMutex
	waitedNs int64
	kept     [][]byte
	records  []*[4]*int
	garbage  []byte
)

func postEntry() {
	began := time.Now()
	ledger.Lock() // the hot line
	atomic.AddInt64(&waitedNs, int64(time.Since(began)))
	time.Sleep(10 * time.Millisecond)
	ledger.Unlock()
}

func clerk() {
	for {
		postEntry()
		time.Sleep(time.Millisecond)
	}
}

func lookUp()                        { index.RLock() }
func rebuild()                       { index.Lock() }
func sendReply(reply chan<- int)     { reply <- 1 }
func awaitJob(jobs <-chan int)       { <-jobs }
func awaitAll(group *sync.WaitGroup) { group.Wait() }

//go:noinline
func cacheBlock() { kept = append(kept, make([]byte, 16<<10)) }

//go:noinline
func churn(megabytes int) {
	for i := 0; i < megabytes*64; i++ {
		garbage = make([]byte, 16<<10)
	}
}

func repeat(count int, action func()) {
	for i := 0; i < count; i++ {
		action()
	}
}

func every(pause time.Duration, action func()) {
	go func() {
		for {
			action()
			time.Sleep(pause)
		}
	}()
}

func blockEveryKind(count int) {
	var group sync.WaitGroup
	group.Add(1)
	index.Lock()
	jobs := make(chan int)
	repeat(count, func() { go lookUp(); go rebuild(); go awaitAll(&group); go awaitJob(jobs) })
}

func printStats(int) {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	fmt.Printf(`stats {"count":%d,"forced":%d,"pause_ns":%d,"allocated":%d,"goal":%d,"stacks":%d,`+
		`"goroutines":%d,"waited_ns":%d}`+"\n", stats.NumGC, stats.NumForcedGC, stats.PauseTotalNs,
		stats.TotalAlloc, stats.NextGC, stats.StackInuse, runtime.NumGoroutine(),
		atomic.LoadInt64(&waitedNs))
}

var commands = map[string]func(int){
	"stats":   printStats,
	"collect": func(count int) { repeat(count, runtime.GC) },
	"churn":   churn,
	"keep":    func(megabytes int) { repeat(megabytes*64, cacheBlock) },
	"records": func(megabytes int) { repeat(megabytes<<15, func() { records = append(records, new([4]*int)) }) },
	"gogc":    func(percent int) { debug.SetGCPercent(percent) },
	"limit":   func(megabytes int) { debug.SetMemoryLimit(int64(megabytes) << 20) },
	"contend": func(count int) { repeat(count, func() { go clerk() }) },
	"block":   blockEveryKind,
	"strand":  func(count int) { repeat(count, func() { go sendReply(make(chan int)) }) },
	"leak": func(count int) {
		every(10*time.Millisecond, func() { repeat(count, func() { go sendReply(make(chan int)) }) })
	},
	"grow": func(megabytes int) { every(50*time.Millisecond, func() { repeat(megabytes*3, cacheBlock); churn(8) }) },
	"busy": func(megabytes int) { every(time.Millisecond, func() { churn(megabytes) }) },
}

func run(line string) {
	var name string
	var number int
	fmt.Sscan(line, &name, &number)
	commands[name](number)
}

func main() {
	for _, argument := range os.Args[1:] {
		run(argument)
	}
	fmt.Println("ready")
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		run(input.Text())
		fmt.Println("done")
	}
}
