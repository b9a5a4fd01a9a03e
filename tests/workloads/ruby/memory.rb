# frozen_string_literal: true

# Allocates in the way that is named, at the test's word, and reports what it allocated and kept.
require_relative 'talk'

class Receipt; end

KEPT = [] # rubocop:disable Style/MutableConstant

def keep_receipts(count) = count.times { KEPT << Receipt.new }
def make_garbage(count) = count.times { Object.new }
def keep_image = KEPT << String.new(capacity: 100_000)
def drop_image = String.new(capacity: 100_000)

def objects(rounds, kept, garbage)
  random = Random.new(1)
  rounds.times { keep_receipts(kept) && make_garbage(random.rand(2 * garbage)) && yield }
  { kept: rounds * kept * 40, garbage: rounds * garbage * 40 }
end

WAYS = {
  'objects' => -> { objects(20_000, 40, 200) { 1 } },
  'compacted' => -> { objects(400, 100, 50) { sleep 0.002 }.tap { GC.compact } },
  'strings' => -> { 1000.times { keep_image && drop_image && sleep(0.0005) } && { kept: 100_000_000 } }
}.freeze

# Deep probes start when Ruby next collects.
def settle = 3.times { GC.start }

say 'ready'
listen
settle
figures = WAYS.fetch(ARGV[0]).call
settle
say 'done', figures
listen
KEPT.clear
GC.compact
settle
say 'cleared'
listen
