# frozen_string_literal: true

# Forks, threads, Ractors, GC.stress and compaction in a seeded order, for the given number of rounds.
require_relative 'talk'
require 'monitor'

Warning[:experimental] = false
LOCKS = [Mutex.new, Monitor.new].freeze

def churn(count) = Array.new(count) { |i| 'x' * (i % 700) }

def contend
  Array.new(4) { Thread.new { 20.times { |i| LOCKS[i % 2].synchronize { Thread.pass || churn(200) } } } }
       .each(&:join)
end

def stressed
  GC.stress = true
  yield
ensure
  GC.stress = false
end

def forked
  _, status = Process.wait2(fork { contend && GC.start })
  abort "a child ended with #{status.inspect}" unless status.success?
end

STEPS = [-> { contend }, -> { churn(50_000) }, -> { forked }, -> { system('true') }, -> { GC.compact },
         -> { stressed { Thread.new { churn(3) }.join } }].freeze
RACTOR_STEPS = [-> { Array.new(2) { Ractor.new { churn(30_000).size } }.each { |ractor| ractor_result(ractor) } },
                -> { contend }, -> { churn(50_000) }].freeze

random = Random.new(1)
rounds = Integer(ARGV[0])
say 'ready'
rounds.times { STEPS.shuffle(random:).each(&:call) }
# Ruby itself is not safe from here on in a fork or in compaction, so Ractors come last.
stressed { ractor_result(Ractor.new { 1 }) }
rounds.times { RACTOR_STEPS.shuffle(random:).each(&:call) }
say 'counters', gc_figures
listen
