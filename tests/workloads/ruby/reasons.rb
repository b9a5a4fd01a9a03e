# frozen_string_literal: true

# Provokes the kind of collection that is named, between two reports of Ruby's own counters.
require_relative 'talk'

def minor = GC.start(full_mark: false)

# Ruby gives up the write barrier of an array whose memory a C extension has asked for.
def unprotect(arrays)
  require 'fiddle'
  function = Fiddle::Function.new(Fiddle::Handle::DEFAULT['rb_gc_writebarrier_unprotect'],
                                  [Fiddle::TYPE_UINTPTR_T], Fiddle::TYPE_VOID, need_gvl: true)
  arrays.each { |array| function.call(Fiddle.dlwrap(array)) }
end

PROVOKE = {
  'newobj' => -> { 1_000_000.times { Object.new } },
  'malloc' => -> { 300.times { 'x' * 1_000_000 } },
  'nofree' => -> { Array.new(1_500_000) { Object.new } },
  'oldgen' => lambda do
    kept = []
    1_000_000.times { |i| (i % 100).zero? ? kept << [] : [] }
  end,
  # A major collection is due, and then a string grows with no new object.
  'major malloc' => lambda do
    GC.disable
    text = 'x' * 20_000_000
    minor
    GC.enable
    2.times { text << text }
  end,
  'shady' => lambda do
    GC.disable
    unprotect(OLD_ARRAYS)
    3.times { minor }
  end,
  'explicit' => lambda do
    3.times { GC.start }
    2.times { minor }
  end,
  'stress' => lambda do
    GC.stress = true
    10.times { Object.new }
    GC.stress = false
  end,
  'nomemory' => lambda do
    String.new(capacity: 1 << 60)
  rescue NoMemoryError
    nil
  end,
  'untimed' => -> { (GC.measure_total_time = false) || 3.times { GC.start } },
  'traced' => lambda do
    require 'objspace'
    ObjectSpace.trace_object_allocations { 100.times { Array.new(1000) { Object.new } && ('x' * 1_000_000) } }
  end,
  'compact' => -> { 2.times { GC.compact } },
  # Three limits are passed in one minor collection. Ruby will name only the first.
  'several' => lambda do
    GC.disable
    kept = [Array.new(GC.stat(:old_objects_limit) * 2) { [] }]
    2.times { minor }
    unprotect(OLD_ARRAYS)
    kept << Array.new(40) { 'x' * 1_000_000 }
    2.times { minor }
  end,
  'ractors' => lambda do
    Warning[:experimental] = false
    3.times do
      Array.new(2) { Ractor.new { 300_000.times { Object.new } } }.each { |ractor| ractor_result(ractor) }
      GC.start
      300_000.times { Object.new }
    end
  end
}.freeze

OLD_ARRAYS = Array.new(5000) { [] }.freeze
unprotect([]) if %w[shady several].include?(ARGV[0])
4.times { GC.start }
say 'before', gc_figures
listen
GC.enable
PROVOKE.fetch(ARGV[0]).call
named = GC.latest_gc_info(:major_by)
say 'after', gc_figures.merge(named:)
listen
