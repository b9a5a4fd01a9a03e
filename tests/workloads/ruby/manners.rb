# frozen_string_literal: true

# Prints how locks, threads and Ractors behave at their edges. The agent must change none of it.
require_relative 'talk'
require 'monitor'
require 'timeout'

def show(label)
  puts "#{label}: #{yield.inspect}"
rescue Exception => e # rubocop:disable Lint/RescueException
  puts "#{label}: #{e.class} #{e.message.lines.first.chomp.sub(/0x\h+/, '')}"
end

# Runs the block in a thread that finds the lock taken.
def contended(lock, &)
  thread = nil
  lock.synchronize do
    thread = Thread.new(&).tap { |made| made.report_on_exception = false }
    Thread.pass until thread.stop?
  end
  thread.value
end

def in_trap
  result = Queue.new
  trap('USR1') do
    result << yield
  rescue ThreadError => e
    result << e.message
  end
  Process.kill('USR1', Process.pid)
  result.pop
end

# The least that Ruby accepts as a fiber scheduler.
class Scheduler
  def initialize = @ready = []
  def fiber(&) = Fiber.new(&).tap(&:resume)
  def block(_lock, _timeout) = Fiber.yield
  def unblock(_lock, fiber) = @ready << fiber
  def io_wait(*) = raise(NotImplementedError)
  def fiber_interrupt(*) = raise(NotImplementedError)
  def close = (@ready.shift.resume until @ready.empty?)

  def kernel_sleep(_seconds)
    @ready << Fiber.current
    Fiber.yield
  end
end

def scheduled(lock)
  order = []
  Thread.new do
    Fiber.set_scheduler(Scheduler.new)
    3.times { |i| Fiber.schedule { lock.synchronize { order.push(i, sleep(0) && -i) } } }
  end.join
  order
end

def interrupted(lock)
  lock.synchronize do
    thread = Thread.new { lock.synchronize { :never } }
    Thread.pass until thread.stop?
    thread.kill.join.status
  end
end

show('threads') { Thread.list.size }
show('deadlock') { Queue.new.pop }
[Mutex, Monitor].each do |type|
  lock = type.new
  show("#{type} value") { lock.synchronize { |*given| given } }
  show("#{type} value, taken") { contended(lock) { lock.synchronize { |*given| given } } }
  show("#{type} break") { contended(lock) { lock.synchronize { break :broke } } }
  show("#{type} raise") { contended(lock) { lock.synchronize { raise 'inside' } } }
  show("#{type} no block") { lock.synchronize }
  show("#{type} arguments") { lock.synchronize(1) { 2 } }
  show("#{type} recursive") { lock.synchronize { lock.synchronize { :twice } } }
  show("#{type} trap") { in_trap { lock.synchronize { :locked } } }
  show("#{type} trap, taken") { lock.synchronize { in_trap { lock.synchronize { :locked } } } }
  show("#{type} killed") { interrupted(lock) }
  show("#{type} fibers") { scheduled(lock) }
end
show('condition') do
  mutex = Mutex.new
  condition = ConditionVariable.new
  thread = Thread.new { mutex.synchronize { condition.wait(mutex) && mutex.owned? } }
  Thread.pass until thread.stop?
  mutex.synchronize { condition.signal }
  thread.value
end
show('lock') { Mutex.new.then { |mutex| contended(mutex) { mutex.lock.equal?(mutex) } } }
show('timeouts') do
  Array.new(5) do
    Timeout.timeout(0.01) { loop { Object.new } }
  rescue Timeout::Error
    :delivered
  end
end
Warning[:experimental] = false
show('ractor') do
  ractor = Ractor.new(20, name: 'named') { |number| Mutex.new.synchronize { number + 1 } }
  [ractor.name, ractor_result(ractor)]
end
at_exit { puts 'at_exit' }
exit 3
