# frozen_string_literal: true

# Builds strings until its input closes, and answers each line with the rounds so far.
require 'io/wait'

def row(id) = "item #{id}: #{Array.new(8) { |column| (id * column).to_s }.join(',')}".upcase * 30

$stdout.sync = true
puts 'ready'
(500..).step(500) do |rounds|
  500.times { |id| row(100_000 + id) }
  next unless $stdin.wait_readable(0)

  $stdin.gets ? puts(rounds) : break
end
