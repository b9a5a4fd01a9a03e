# frozen_string_literal: true

# A small web application: it builds some JSON, and counts its requests under a lock.
require 'json'

mutex = Mutex.new
served = 0
run(lambda do |_request|
  rows = Array.new(50) { |id| { id:, name: "item #{id}", tags: %w[a b c] } }
  [200, { 'content-type' => 'application/json' }, [JSON.generate(number: mutex.synchronize { served += 1 }, rows:)]]
end)
