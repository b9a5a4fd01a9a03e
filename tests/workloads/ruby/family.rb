# frozen_string_literal: true

# Starts or ends a process in the way that is named.
require_relative 'talk'

def idle_child
  say 'child', pid: Process.pid, inherited: GC.count
  listen
  3.times { GC.start }
  say 'collected', gc_figures
  listen
end

20.times { GC.start }
say 'ready'
listen
case ARGV[0]
when 'fork'
  Process.wait(fork do
    Process.setproctitle('worker one')
    idle_child
  end)
when 'thread' then Thread.new { Process.wait(fork { idle_child }) }.join
when 'silent'
  say 'child', pid: fork { sleep }
  listen
when 'daemon'
  # This process stays until the daemon has closed the pipe.
  IO.pipe do |ended, alive|
    Process.wait(fork { Process.daemon(true, true) && idle_child })
    alive.close
    ended.read
  end
when 'spawn'
  system('true')
  IO.popen(['true'], &:read)
  Process.wait(spawn('true'))
  say 'spawned'
  listen
when 'exec' then exec(RbConfig.ruby, __FILE__, 'none')
when 'exit!' then exit!(5)
when 'raise' then raise 'the end'
when 'sleep' then sleep
end
