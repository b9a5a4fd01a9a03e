# frozen_string_literal: true

# Nothing but allocation: the worst case for anything that watches the collector.
Integer(ARGV[0]).times { Object.new }
