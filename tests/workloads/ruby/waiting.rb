# frozen_string_literal: true

# Threads that wait in the way that is named, until standard input closes.
require_relative 'talk'
require 'monitor'

def named(name, count = 1, &)
  Array.new(count) { Thread.new(&).tap { |thread| thread.name = name } }
end

def until_asleep(threads) = (sleep 0.001 until threads.all?(&:stop?))

# Methods of each kind, of which the last is long enough to need every part of Ruby's index of lines.
module Shop
  def self.open(till) = till.count_coins

  # A class within a module.
  class Till
    def count_coins
      'coin' =~ /o/
      [1].each do
        long_method
      end
    end

    class_eval("def long_method\n#{"@coins = [1, 2].sum\n" * 300}sleep\nend", 'long.rb', 1) # rubocop:disable Style/EvalWithLocation
  end
end

# A pool on a condition, whose names give nothing away.
class Desks
  def initialize(count)
    @free = count
    @mutex = Mutex.new
    @changed = ConditionVariable.new
  end

  def occupy
    @mutex.synchronize { claim }
    yield
  ensure
    @mutex.synchronize { (@free += 1) && @changed.signal }
  end

  def claim
    @changed.wait(@mutex) while @free.zero?
    @free -= 1
  end
end

# A pool on a queue, with the usual names.
class Sockets
  def initialize = @free = Queue.new([1])
  def checkout = @free.pop
  def lease = yield
end

# No pool of resources, despite its name.
class ThreadPool
  def initialize = @jobs = Queue.new
  def work = loop { @jobs.pop.call }
  def post(&job) = @jobs << job
end

def use_desk(desks) = desks.occupy { sleep 0.01 }
def use_socket(sockets) = sockets.checkout && sleep
def use_bare_queue(queue) = queue.pop.tap { sleep 0.01 }.then { |item| queue << item }
def use_semaphore(slots) = (slots << true) && sleep(0.01) && slots.pop
def take_order(orders) = orders.pop
def await_signal(mutex) = mutex.synchronize { ConditionVariable.new.wait(mutex) }
def await_reply(sockets) = sockets.lease { Queue.new.pop }
def fill(queue) = queue << 1
def read_reply(pipe) = pipe.read

def use_gem(pool) = pool.with { sleep }

def share(pool, method) = named(method.to_s, 3) { loop { send(method, pool) } }

def pools
  share(Desks.new(1), :use_desk)
  share(Sockets.new, :use_socket)
  share(Queue.new([Object.new]), :use_bare_queue)
  share(SizedQueue.new(1), :use_semaphore)
end

def workers
  orders = Queue.new
  pool = ThreadPool.new
  named('clerk', 3) { loop { take_order(orders) } }
  named('worker', 3) { pool.work }
  named('producer') { loop { (orders << :same) && pool.post { sleep 0.002 } && sleep(0.01) } }
end

def bystanders
  named('signal') { await_signal(Mutex.new) }
  share(SizedQueue.new(1), :fill)
  share(Sockets.new, :await_reply)
  named('reader') { IO.pipe { |pipe, _| read_reply(pipe) } }
end

def rebuild_index = sleep
def add_entry(lock) = lock.synchronize { 1 }

def hold(lock)
  until_asleep(named('holder') { lock.synchronize { rebuild_index } })
  until_asleep(named('waiter', 3) { add_entry(lock) })
  {}
end

def lock_both(first, second, both) = first.synchronize { both.call && second.synchronize { 1 } }
def crunch = loop { 1000.times { |n| n * n } }

WAYS = {
  'backtrace' => lambda do
    thread, = named('a name of more than fifteen bytes') { Shop.open(Shop::Till.new) }.tap { |all| until_asleep(all) }
    { lines: thread.backtrace_locations.map { |place| "#{File.basename(place.path)}:#{place.lineno})" }.uniq }
  end,
  'kinds' => -> { pools && workers && bystanders && {} },
  'gems' => lambda do
    require 'connection_pool'
    named('timer', 5) { ConnectionPool::TimedStack.new.pop(600) }
    share(ConnectionPool.new(size: 1, timeout: 600) { 1 }, :use_gem) && {}
  end,
  'mutex' => -> { hold(Mutex.new) },
  'monitor' => -> { hold(Monitor.new) },
  'deadlock' => lambda do
    locks = [Mutex.new, Monitor.new]
    taken = []
    both = -> { (taken << 1) && (sleep 0.001 until taken.size == 2).nil? }
    named('left') { lock_both(*locks, both) } && named('right') { lock_both(*locks.reverse, both) } && {}
  end,
  'hog' => -> { named('hog') { crunch } && named('light', 3) { loop { sleep 0.002 } } && {} },
  'equals' => -> { named('equal', 3) { crunch } && {} }
}.freeze

say 'ready', WAYS.fetch(ARGV[0]).call
listen
