package main

import "runtime"

// The linker switches the heap profile off unless the program can read it.
func init() {
	commands["profile"] = func(int) { runtime.MemProfile(nil, true) }
}
