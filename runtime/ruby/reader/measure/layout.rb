# frozen_string_literal: true

# Prints the `struct ruby_layout` of the Ruby that runs it. `make ruby-layouts` runs it for each version.

# By default the two malloc limits are equal, and could not be told apart.
exec({ 'RUBY_GC_MALLOC_LIMIT' => '20m' }, RbConfig.ruby, __FILE__) unless ENV['RUBY_GC_MALLOC_LIMIT'] == '20m'

require_relative 'code'
require_relative 'collector'
require_relative 'heap'
require_relative 'threads'

def initializer(value)
  case value
  when Hash then "{#{value.map { |name, field| ".#{name} = #{initializer(field)}" }.join(', ')}}"
  when Array then "{#{value.join(', ')}}"
  else Integer(value).to_s
  end
end

threads = Threads.new
collector = Collector.new(threads.vm)
layout = { version: RUBY_VERSION[0, 3].tr('.', '0').to_i, threads: threads.layout,
           code: Code.new(threads.thread_context).layout, gc: collector.layout, heap: Heap.new(collector).layout }
puts "#{initializer(layout)},"
