# frozen_string_literal: true

require_relative 'memory'

# Where the collector keeps what GC.stat reports. A place must match at each of several moments.
class Collector
  include Memory

  WORDS = 320
  EXACT = { minor_count: :minor_gc_count, major_count: :major_gc_count,
            marked_slots: :heap_marked_slots, old_objects: :old_objects, old_limit: :old_objects_limit,
            shady_objects: :remembered_wb_unprotected_objects, shady_limit: :remembered_wb_unprotected_objects_limit,
            malloc_limit: :malloc_increase_bytes_limit, oldmalloc_limit: :oldmalloc_increase_bytes_limit }.freeze
  Moment = Struct.new(:stat, :pools, :copy)

  def initialize(vm_address)
    3.times { GC.start }
    @kept = []
    @objspace = words(vm_address, 512).find { |at| objspace?(at) }
    @moments = Array.new(4) { |round| moment(round) }
  end

  def layout
    exact = EXACT.to_h { |name, key| [name, place(name) { |moment| moment.stat[key] }] }
    { **exact, **malloc_growth, **times, count: first_place { |moment| moment.stat[:count] }, reason:, **flags }
  end

  # The one offset that holds the block's value at every moment.
  def place(name, slack = 0, &) = only(name, places(slack, &))

  # Of several such offsets the first: the others are copies, taken as a collection starts.
  def first_place(slack = 0, &) = places(slack, &).first

  attr_reader :moments

  private

  def places(slack = 0)
    @moments.map { |moment| offsets(moment.copy) { |value| (value - yield(moment)).abs <= slack } }.reduce(:&)
  end

  def objspace?(at)
    words(at, 3).include?(GC.stat(:malloc_increase_bytes_limit))
  end

  # As a C extension does when it takes an array's memory.
  def unprotect(array)
    Fiddle::Function.new(Fiddle::Handle::DEFAULT['rb_gc_writebarrier_unprotect'], [Fiddle::TYPE_UINTPTR_T],
                         Fiddle::TYPE_VOID, need_gvl: true).call(address(array))
  end

  def grow_heap
    @kept << Array.new(40_000) { |i| Array.new(i % 70) } << ('x' * 9_000_000)
    4.times { GC.start }
    @kept << Array.new(900) { [] } << ('x' * 3_000_000)
  end

  def collect_young
    6.times { GC.start(full_mark: false) }
    @kept.first.sample(37 + @kept.size).each { |array| unprotect(array) }
  end

  def moment(round)
    GC.enable
    grow_heap
    collect_young
    GC.disable
    @kept << ('x' * (round + 1) * 500_000)
    snapshot
  end

  # Taking it allocates. If that adds a page, the copy and the figures differ, and it is taken again.
  def snapshot
    stat = GC.stat.merge(total_time: GC.total_time)
    moment = Moment.new(stat, GC.respond_to?(:stat_heap) ? GC.stat_heap : {}, words_with_gvl(@objspace, WORDS))
    GC.stat(:heap_eden_pages) == stat[:heap_eden_pages] ? moment : snapshot
  end

  # Taking the copy allocates a little. The two are equal after a major collection.
  def malloc_growth
    { malloc_bytes: first_place(20_000) { |moment| moment.stat[:malloc_increase_bytes] },
      oldmalloc_bytes: places(20_000) { |moment| moment.stat[:oldmalloc_increase_bytes] }.last }
  end

  def times
    return { time_ns: place(:time_ns) { |moment| moment.stat[:total_time] } } unless GC.stat.key?(:marking_time)

    { marking_ns: :marking_time, sweeping_ns: :sweeping_time }.to_h do |name, key|
      [name, place(name, 500_000) { |moment| (moment.stat[key] * 1_000_000) + 500_000 }]
    end
  end

  def halves = bytes(@objspace, 8 * WORDS).unpack('L*')

  def half(at) = halves[at / 4]

  # GC.start sets "method" among the flags, and "force" if the collection is major.
  def reason
    major, minor = [true, false].map { |full_mark| GC.start(full_mark:) || halves }
    only(:reason, offsets(major, 4) { |value, i| value & 0x1f0f == 0x408 && minor[i] & 0x1f0f == 0x400 })
  end

  # The bit that a switch sets, in the word at this offset.
  def bit(at)
    off, on, off_again = [true, false, true, false].map { |state| yield(state).then { half(at) } }.drop(1)
    only(:flag, (0..15).map { |number| 1 << number }.select { |mask| (on & ~off & ~off_again).anybits?(mask) })
  end

  def flags_offset
    off, on = [false, true].map { |state| (GC.measure_total_time = state).then { halves.first(12) } }
    only(:flags, offsets(on, 4) do |value, i|
                   (value ^ off[i]).digits(2).sum == 1 && (value - off[i]).between?(256, 4096)
                 end)
  end

  def flags
    at = flags_offset
    disabled = bit(at) { |on| on ? GC.disable : GC.enable }
    # No Ruby code runs while `collecting` is set. Its field is the next but one.
    { flags: at, disabled_flag: disabled, collecting_flag: disabled << 2,
      stress_flag: bit(at) { |on| GC.stress = on }, measure_flag: bit(at) { |on| GC.measure_total_time = on } }
  end
end
