# frozen_string_literal: true

# A light load of allocation and lock contention in flat memory, until standard input closes.
$stdout.sync = true
mutex = Mutex.new
running = true
workers = Array.new(3) do |number|
  Thread.new do
    Thread.current.name = "worker #{number}"
    while running
      Array.new(500) { |size| 'x' * size }
      mutex.synchronize { sleep 0.004 }
      sleep 0.001 # A Mutex is unfair: without this, one worker can keep it for good.
    end
  end
end
puts 'ready'
$stdin.read
running = false
workers.each(&:join)
puts 'done'
exit 7
