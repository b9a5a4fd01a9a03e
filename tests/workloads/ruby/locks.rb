# frozen_string_literal: true

# Contends in the way that is named. It begins at the test's word, and reports what it measured.
require_relative 'talk'
require 'monitor'

def named(name)
  Thread.new do
    Thread.current.name = name
    yield
  end
end

def until_asleep(thread) = (sleep 0.001 until thread.stop?)

# Holds the lock while the block waits for it. Returns how long it was held from the waiter, and the
# wait, which also has the time that it took to wake.
def plant(lock, take, give)
  lock.send(take)
  began = nil
  waiter = named('waiter') { (began = now_ns) && yield && now_ns }
  until_asleep(waiter)
  say 'waiting'
  listen
  sleep 0.3
  held = now_ns - began
  lock.send(give)
  { held:, waited: waiter.value - began }
end

def spin
  stop = false
  spinners = Array.new(3) { |number| named("spinner #{number}") { nil until stop } }
  sleep 0.01 until spinners.all?(&:name)
  say 'spinning'
  listen
  stop = true
  spinners.each(&:join)
  {}
end

CONTEND = {
  'spin' => -> { spin },
  'synchronize' => lambda do
    mutex = Mutex.new
    plant(mutex, :lock, :unlock) { mutex.synchronize { 1 } }.merge(line: __LINE__)
  end,
  'lock' => lambda do
    mutex = Mutex.new
    plant(mutex, :lock, :unlock) { mutex.lock.unlock }.merge(line: __LINE__)
  end,
  'monitor' => lambda do
    monitor = Monitor.new
    plant(monitor, :enter, :exit) { monitor.synchronize { 1 } }.merge(line: __LINE__)
  end,
  'mixin' => lambda do
    object = Object.new.extend(MonitorMixin)
    plant(object, :mon_enter, :mon_exit) { object.synchronize { 1 } }.merge(line: __LINE__)
  end,
  'library' => lambda do
    require 'singleton'
    lonely = Class.new { include Singleton }
    mutex = lonely.instance_variable_get(:@singleton__mutex__)
    plant(mutex, :lock, :unlock) { lonely.instance }.merge(line: __LINE__)
  end,
  # None of these is a wait for a lock, though each thread sleeps or is switched out inside one.
  'innocent' => lambda do
    mutex = Mutex.new
    queue = Queue.new
    mutex.synchronize { ConditionVariable.new.wait(mutex, 0.05) }
    mutex.synchronize { sleep 0.05 }
    Thread.new { queue.pop }.tap { |thread| until_asleep(thread) }.tap { queue << 1 }.join
    deadline = now_ns + 1_000_000_000
    Array.new(2) { Thread.new(Mutex.new) { |own| 1000.times { own.synchronize { 1 } } while now_ns < deadline } }
         .each(&:join)
    {}
  end,
  'lines' => lambda do
    mutex = Mutex.new
    1100.times do |line|
      mutex.lock
      waiter = Thread.new { binding.eval('mutex.synchronize { 1 }', 'made.rb', line + 1) }
      Thread.pass until waiter.stop?
      mutex.unlock
      waiter.join
    end
    {}
  end,
  # libc's read, called with the GVL held.
  'stuck' => lambda do
    require 'fiddle'
    read = Fiddle::Function.new(Fiddle::Handle::DEFAULT['read'],
                                [Fiddle::TYPE_INT, Fiddle::TYPE_VOIDP, Fiddle::TYPE_SIZE_T],
                                Fiddle::TYPE_SSIZE_T, need_gvl: true)
    victim = named('victim') { loop { sleep 0.01 } }
    until_asleep(victim)
    say 'stuck'
    read.call(0, +' ' * 16, 16)
    {}
  end
}.freeze

say 'ready'
listen
say 'measured', CONTEND.fetch(ARGV[0]).call
listen
