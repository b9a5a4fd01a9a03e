# frozen_string_literal: true

# RDoc over the parts of Ruby's own library that are named, and then Ruby's counters.
require_relative 'talk'
require 'rdoc/rdoc'

output, *parts = ARGV
before = gc_figures
GC.enable
paths = parts.map { |part| File.join(RbConfig::CONFIG['rubylibdir'], part) }
RDoc::RDoc.new.document(['--quiet', '--ri', '--op', output, *paths])
say 'counters', gc_figures.merge(before:)
