# frozen_string_literal: true

# What the workloads share: a line of JSON for the test, and the wait for its next word.
require 'json'

$stdout.sync = true

def now_ns = Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond)

def say(label, figures = {}) = puts("#{label} #{JSON.generate(figures)}")

def listen = $stdin.gets

# How long this thread has stood runnable without a core, which a wall clock counts and a CPU clock does not.
def starved_ns = File.read('/proc/thread-self/schedstat').split[1].to_i

# Stops collecting, so that what is said stays true. With Ractors, the two counts left out can wrap.
def gc_figures
  GC.disable
  GC.stat.except(:heap_live_slots, :heap_free_slots).merge(total_time: GC.total_time, starved_ns:)
end

def ractor_result(ractor) = ractor.respond_to?(:value) ? ractor.value : ractor.take
