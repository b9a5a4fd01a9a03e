# frozen_string_literal: true

require 'fiddle'

# This process's own memory, searched for values that are known.
module Memory
  FILE = File.open('/proc/self/mem', 'rb')
  DATA_POINTER = 32

  module_function

  def address(object) = Fiddle.dlwrap(object)

  # The C structure behind a Thread, a Mutex or a Ractor.
  def struct(object) = word(address(object) + DATA_POINTER)

  # Zeros where nothing is mapped. The read gives up the GVL.
  def bytes(at, size)
    FILE.pread(size, at).ljust(size, "\0")
  rescue SystemCallError, RangeError, EOFError
    "\0" * size
  end

  def word(at) = bytes(at, 8).unpack1('Q')

  def words(at, count = 128) = bytes(at, 8 * count).unpack('Q*')

  # The same, read with the GVL held.
  def words_with_gvl(at, count = 128) = Fiddle::Pointer.new(at)[0, 8 * count].unpack('Q*')

  # The offsets of the values that the block accepts.
  def offsets(values, size = 8)
    values.each_index.select { |i| yield values[i], i }.map { |i| i * size }
  end

  def offset_of(wanted, at) = offsets(words(at)) { |value| value == wanted }.first

  def only(name, found)
    found.size == 1 ? found.first : abort("#{name}: expected one place, found #{found.first(8)}")
  end
end
