# frozen_string_literal: true

require_relative 'memory'

# Where the VM keeps its threads, the GVL and the owner of a Mutex.
class Threads
  include Memory

  def initialize
    @main = struct(Thread.current)
    @ractor = struct(Ractor.current)
    @mutex = Mutex.new.lock
    @waiter = Thread.new { @mutex.lock }
    @waiter.name = 'waiter'
    Thread.pass until @waiter.stop?
  end

  def layout
    { data_type:, vm_ractor: offset_of(@ractor, vm), vm_main_thread: offset_of(@main, vm), ractor_threads:,
      thread_vm:, thread_context:, **waiter_fields, **native, **mutex_owner, gvl_holder:, **gvl_queue,
      thread_status: }
  end

  def vm = word(@main + thread_vm)

  def thread_context
    offsets(words(@main, 16)) { |context| context?(context) }.first
  end

  private

  def type_name(object, offset) = bytes(word(word(object + offset) & ~1), 16).unpack1('Z*')

  def data_type = only(:data_type, [16, 24].select { |at| type_name(address(Thread.current), at) == 'VM/thread' })

  def thread_vm = only(:thread_vm, offsets(words(@main, 8)) { |vm| type_name(word(vm), data_type) == 'VM' })

  def context?(context)
    stack, size, frame = words(context, 3)
    size.between?(1 << 10, 1 << 24) && frame.between?(stack, stack + (8 * size))
  end

  def ractor_threads
    values = words(@ractor)
    only(:ractor_threads, offsets(values) { |first, i| first == @main && values[i + 1] == struct(@waiter) })
  end

  def waiter_fields
    { thread_name: offset_of(address(@waiter.name), struct(@waiter)),
      thread_mutex: offset_of(address(@mutex), struct(@waiter)) }
  end

  # Two bits: 0 for a thread that can run, 1 for a timed sleep, 2 for one with no end. One thread goes
  # through all three, since the ids of three threads can end in those bits too.
  def thread_status
    thread = struct(Thread.current)
    asleep = [1000, nil].map { |seconds| while_asleep(seconds) { status_bits(thread) } }
    only(:thread_status, offsets([status_bits(thread), *asleep].transpose, 4) { |values| values == [0, 1, 2] })
  end

  # The value of the block, which another thread runs while this one sleeps.
  def while_asleep(seconds)
    sleeper = Thread.current
    observer = Thread.new do
      Thread.pass until sleeper.stop?
      yield.tap { sleeper.wakeup }
    end
    seconds ? sleep(seconds) : Thread.stop
    observer.value
  end

  def status_bits(thread) = words_with_gvl(thread, 36).pack('Q*').unpack('L*').map { |half| half & 3 }

  def tid_in(at) = offsets(bytes(at, 96).unpack('L*'), 4) { |value| value == @waiter.native_thread_id }.first

  # From 3.2 the kernel's thread has a structure of its own.
  def native
    thread = struct(@waiter)
    return { native_tid: tid_in(thread) } if tid_in(thread)

    pointer = offsets(words(thread, 16)) { |value| tid_in(value) }.first
    { thread_native: pointer, native_tid: tid_in(word(thread + pointer)) }
  end

  # Up to 3.4 a Mutex names a fiber, and later a thread.
  def mutex_owner
    owner = offsets(words(struct(@mutex), 4)) { |value| value == @main }.first
    return { mutex_owner: owner } if owner

    { mutex_owner: 0, context_fiber: offset_of(word(struct(@mutex)), word(@main + thread_context)) }
  end

  def gvl_holder
    released = words(@ractor)
    only(:gvl_holder, offsets(words_with_gvl(@ractor)) { |value, i| value == @main && released[i].zero? })
  end

  # The Ractor while one other thread is ready to run, and that thread.
  def with_ready_thread
    spinner = Thread.new { loop { nil } }
    sleep 0.01
    deadline = Time.now + 0.03
    nil while Time.now < deadline
    [words_with_gvl(@ractor), struct(spinner)]
  ensure
    spinner.kill.join
  end

  def gvl_queue
    values, thread = with_ready_thread
    found = offsets(values) { |node, i| (node - thread).between?(8, 256) && values[i + 1] == node }
    found.empty? ? gvl_queue : { gvl_queue: only(:gvl_queue, found), thread_queue_node: values[found[0] / 8] - thread }
  end
end
