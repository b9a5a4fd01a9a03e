# frozen_string_literal: true

# RUBYOPT reaches every Ruby that a program starts. One that cannot load the agent (JRuby, an old
# CRuby, another C library) must still run.
if defined?(RUBY_ENGINE) && RUBY_ENGINE == 'ruby' && RUBY_VERSION >= '3.1'
  begin
    require_relative 'gctop.so'
  rescue LoadError => e
    warn "gctop: the agent was not loaded: #{e.message}" if $VERBOSE
  end
end
