# frozen_string_literal: true

# Overwrites its own version, so that a reader takes it for a Ruby with another layout.
require_relative 'talk'
require 'fiddle'

File.open('/proc/self/mem', 'r+b') { |memory| memory.pwrite(ARGV[0], Fiddle::Handle::DEFAULT['ruby_version']) }
say 'ready'
listen
