# frozen_string_literal: true

# trouble.rb NAME: a fixed amount of work with one thing wrong, or nothing.
require 'json'

# As a C extension does when it takes an array's memory.
def unprotector
  require 'fiddle'
  Fiddle::Function.new(Fiddle::Handle::DEFAULT['rb_gc_writebarrier_unprotect'],
                       [Fiddle::TYPE_UINTPTR_T], Fiddle::TYPE_VOID, need_gvl: true)
end

# Only major collections mark it, so they cost clearly the most however busy the machine is.
def ballast = Array.new(1000) { Object.new } * 10_000

def in_threads(count, &)
  Array.new(count) { Thread.new(&) }.each(&:join)
end

def request
  JSON.generate(Array.new(50) { |id| { id:, name: "item #{id}", tags: %w[a b c] } })
end

def render_report = 1000.times { |n| n * n }

case ARGV[0]
when 'newobj'
  kept = Array.new(20_000) { Object.new }
  14_000_000.times { kept[0] = Object.new }
when 'malloc'
  kept = Array.new(100_000) { [] }
  12_000.times { |round| kept[round % 2] = String.new(capacity: 1_000_000) }
when 'oldmalloc'
  kept = Array.new(400_000) { [] }
  kept << Array.new(2000) { String.new(capacity: 1_000_000) }
when 'nofree'
  Array.new(4_000_000) { [] }
when 'oldgen'
  kept = Array.new(200_000) { [] }
  kept << ballast
  150_000.times { kept << Array.new(40) { [] }.last }
when 'shady'
  unprotect = unprotector
  kept = Array.new(300_000) { [] }
  kept << ballast
  kept.first(12_000).each_slice(4) do |arrays|
    arrays.each { |array| unprotect.call(Fiddle.dlwrap(array)) }
    String.new(capacity: 1_000_000)
  end
when 'explicit'
  30.times { request && GC.start }
when 'threads'
  jobs = Queue.new(1..30).close
  in_threads(Integer(ENV.fetch('RAILS_MAX_THREADS'))) { 1_000_000.times { |n| n * n } while jobs.pop }
when 'hog'
  Thread.new { loop { render_report } }
  in_threads(4) { loop { sleep 0.002 } }
when 'disabled'
  GC.disable
  loop { Array.new(4000) { 'x' * 200 } && sleep(0.1) }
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
