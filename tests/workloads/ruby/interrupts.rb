# frozen_string_literal: true

# Collects all the time, while a trap handler and another thread raise into it. Counts what arrives.
require_relative 'talk'

class Poke < StandardError; end

def collect_until_poked
  deadline = now_ns + 5_000_000_000
  yield
  GC.start while now_ns < deadline
  false
rescue Poke
  true
end

trap('USR1') { raise Poke }
say 'ready'
trapped = Array.new(20) { collect_until_poked { say 'waiting' } }
raised = Array.new(5) { collect_until_poked { Thread.new { sleep(0.01) && Thread.main.raise(Poke) } } }
say 'arrived', trapped: trapped.count(true), raised: raised.count(true)
