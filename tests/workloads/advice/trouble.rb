# frozen_string_literal: true

# trouble.rb NAME: a fixed amount of work with one thing wrong, or nothing.
require 'json'

def unprotected
  require 'fiddle' unless defined?(Fiddle)
  @unprotect ||= Fiddle::Function.new(Fiddle::Handle::DEFAULT['rb_gc_writebarrier_unprotect'],
                                      [Fiddle::TYPE_UINTPTR_T], Fiddle::TYPE_VOID, need_gvl: true)
  [].tap { |array| @unprotect.call(Fiddle.dlwrap(array)) }
end

def in_threads(count, &)
  Array.new(count) { Thread.new(&) }.each(&:join)
end

def request
  JSON.generate(Array.new(50) { |id| { id:, name: "item #{id}", tags: %w[a b c] } })
end

case ARGV[0]
when 'newobj'
  kept = Array.new(20_000) { Object.new }
  6_000_000.times { kept[0] = Object.new }
when 'malloc'
  kept = Array.new(100_000) { [] }
  12_000.times { |round| kept[round % 2] = String.new(capacity: 1_000_000) }
when 'oldmalloc'
  kept = Array.new(300_000) { [] }
  kept << Array.new(2000) { String.new(capacity: 1_000_000) }
when 'nofree'
  Array.new(3_000_000) { [] }
when 'oldgen'
  kept = Array.new(200_000) { [] }
  100_000.times { kept << Array.new(40) { [] }.last }
when 'shady'
  kept = Array.new(300_000) { [] }
  GC.disable
  ring = Array.new(30_000) { unprotected }
  GC.enable
  80_000.times do |round|
    kept[0] = Array.new(100) { [] }
    ring[round % ring.size] = unprotected
  end
when 'explicit'
  30.times { request && GC.start }
when 'threads'
  jobs = Queue.new(1..30).close
  in_threads(Integer(ENV.fetch('RAILS_MAX_THREADS'))) { 1_000_000.times { |n| n * n } while jobs.pop }
when 'lock'
  mutex = Mutex.new
  in_threads(4) { 25.times { mutex.synchronize { sleep 0.01 } && sleep(0.001) } } # the hot lock
when 'leak'
  kept = []
  loop do
    kept << Array.new(10_000) { Object.new }
    GC.start
    sleep 0.3
  end
when 'healthy'
  mutex = Mutex.new
  served = 0
  in_threads(Integer(ARGV[1])) { loop { request && mutex.synchronize { served += 1 } && sleep(0.05) } }
end
