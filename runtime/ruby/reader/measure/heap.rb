# frozen_string_literal: true

require_relative 'memory'

# Where the size pools count their slots, and a page keeps its mark bits.
class Heap
  include Memory

  SLOT_BYTES = 40
  PAGE_LIST_BYTES = 72
  PAGE_BYTES = 1 << (GC::INTERNAL_CONSTANTS[:HEAP_PAGE_SIZE] - 1).bit_length
  BITMAP_BYTES = GC::INTERNAL_CONSTANTS[:HEAP_PAGE_BITMAP_SIZE]

  def initialize(collector)
    @collector = collector
  end

  def layout
    sizes = pools.empty? ? one_pool : several_pools
    { **sizes, **totals, **spare_slots(sizes[:pool_slots]), page_bytes: PAGE_BYTES, page_marks: }
  end

  private

  def pools = @collector.moments.first.pools

  def in_pool(number, key, slack = 0) = @collector.place(key, slack) { |moment| moment.pools[number][key] }

  def in_all(key, slack = 0) = @collector.first_place(slack) { |moment| moment.stat[key] }

  def one_pool = { pool_count: 1, pool_slots: in_all(:heap_available_slots) }

  def several_pools
    slots = in_pool(0, :heap_eden_slots)
    { pool_count: pools.size, pool_stride: in_pool(1, :heap_eden_slots) - slots, pool_slots: slots }
  end

  # Up to 3.3 a pool keeps its empty pages in a second list, which follows the first.
  def spare_slots(slots) = GC.stat.key?(:heap_empty_pages) ? {} : { pool_spare_slots: slots + PAGE_LIST_BYTES }

  # From 3.3 each pool counts its own objects.
  def totals
    return { allocated: in_all(:total_allocated_objects, 500), freed: in_all(:total_freed_objects) } unless
      pools.dig(0, :total_freed_objects)

    { counts_by_pool: 1, allocated: in_pool(0, :total_allocated_objects, 500), freed: in_pool(0, :total_freed_objects) }
  end

  def bit?(object, offset)
    number = address(object) % PAGE_BYTES / SLOT_BYTES
    word(word(address(object) & -PAGE_BYTES) + offset + (number / 64 * 8))[number % 64] == 1
  end

  # After a collection the marks equal the bitmap that follows them, which is of the old objects.
  def page_marks
    old = Array.new(2000) { Object.new }
    4.times { GC.start }
    GC.disable
    young = Array.new(50) { Object.new }
    only(:page_marks, (0..1024).step(8).select { |at| marks?(at, old, young) })
  end

  def marks?(at, old, young)
    old.all? { |object| bit?(object, at) && bit?(object, at + BITMAP_BYTES) } &&
      young.none? { |object| bit?(object, at) }
  end
end
