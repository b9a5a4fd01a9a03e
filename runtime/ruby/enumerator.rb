# frozen_string_literal: true

# `gctop run` puts -renumerator in RUBYOPT. Ruby has that feature built in, so the option does nothing
# where this folder is off the load path or cannot be read. With -rgctop, Ruby would refuse to start.
require_relative 'gctop'
