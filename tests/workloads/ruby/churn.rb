# frozen_string_literal: true

# Builds strings for so many rounds, and prints the CPU time that the process took for it.
def row(id) = "item #{id}: #{Array.new(8) { |column| (id * column).to_s }.join(',')}".upcase * 30

sleep 2 # The probes sample more densely at first.
began = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
Integer(ARGV[0]).times { |id| row(id) }
puts Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) - began
