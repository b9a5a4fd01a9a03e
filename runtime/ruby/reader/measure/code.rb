# frozen_string_literal: true

require_relative 'memory'

# Where a frame keeps its method's name, file and line, and a class its name.
class Code
  include Memory

  FIRST_LINE = 7001
  CONTEXT_FRAME = 16
  FRAME_ISEQ = 16
  ISEQ_BODY = 16
  class_eval("def measured_method\n sleep\nend", 'measured.rb', FIRST_LINE) # rubocop:disable Style/EvalWithLocation

  def initialize(thread_context)
    @thread_context = thread_context
  end

  def layout = { string_bytes:, frame_size:, **body_fields, class_name: }

  private

  def top_frame(thread) = word(word(struct(thread) + @thread_context) + CONTEXT_FRAME)

  def one_deeper = top_frame(Thread.current)

  def frame_size = top_frame(Thread.current) - one_deeper

  def string_bytes = bytes(address(+'embedded'), 40).index('embedded')

  def body
    thread = Thread.new { measured_method }
    Thread.pass until thread.stop?
    word(word(top_frame(thread) + frame_size + FRAME_ISEQ) + ISEQ_BODY)
  end

  def text?(string, text) = bytes(string + string_bytes, text.size) == text

  def body_fields
    values = words(body, 24)
    label = offsets(values) { |value| text?(value, 'measured_method') }.last
    lines = offsets(values) { |value| bytes(value, 4).unpack1('l').between?(FIRST_LINE, FIRST_LINE + 1) }.first
    { body_path: label - 16, body_label: label, body_lines: lines, body_line_index: line_index(values, lines) }
  end

  def line_index(values, lines) = offsets(values) { |value, i| 8 * i > lines && value > 1 << 32 }.first

  # Each list of offsets that leads from `at` to `wanted` in so many steps.
  def paths(at, wanted, steps)
    return at == wanted ? [[]] : [] if steps.zero?
    return [] if at < 4096

    words(at, steps == 1 ? 24 : 8).each_with_index.flat_map do |value, i|
      paths(value, wanted, steps - 1).map do |rest|
        [8 * i, *rest]
      end
    end
  end

  def leads_to_name?(type, path) = path.reduce(address(type)) { |at, step| word(at + step) } == address(type.name)

  # The name is a field from 3.3, and before that the first instance variable. Some paths reach one by chance.
  def class_name
    types = [Code, Memory, Comparable, String, Mutex, Thread::Queue, IO, Errno::ENOENT, File::Stat, Fiddle::Pointer]
    candidates = (1..4).lazy.flat_map { |steps| paths(address(Code), address(Code.name), steps) }
    path = candidates.find { |offsets| types.all? { |type| leads_to_name?(type, offsets) } }
    { steps: path.size, offsets: path }
  end
end
