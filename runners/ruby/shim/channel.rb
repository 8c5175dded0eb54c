# frozen_string_literal: true

require "json"

module Toolkiln
  # The line protocol on descriptor 3. Any thread may use it.
  class Channel
    def initialize
      @io = IO.for_fd(3, "r+b")
      @io.sync = true
      @io.close_on_exec = true
      @writing = Mutex.new
      @lock = Mutex.new
      @arrived = ConditionVariable.new
      @inbox = {}
    end

    # @param kind [String]
    # @param id [String]
    # @param payload [String] one line
    def tell(kind, id, payload)
      @writing.synchronize { @io.write("\n#{kind} #{id} #{payload}\n") }
    end

    # Waits for the next call, or for the answer with this ticket.
    # @param key [String] "call" or a ticket
    # @return [Array(String, String, String)] kind, ID and payload
    def await(key)
      @lock.synchronize do
        (@reading ? @arrived.wait(@lock) : receive) until @inbox.key?(key)
        @inbox.delete(key)
      end
    end

    private

    def next_line
      (@io.gets("\n", chomp: true) || Process.exit!(0)).force_encoding(Encoding::UTF_8)
    end

    # One thread at a time reads for all, and lets go of the lock meanwhile.
    def receive
      @reading = true
      @lock.unlock
      # A reader that was ended may have left the rest of a line, cut within a character.
      message = next_line.scrub!.split(/ /, 3)
    ensure
      @lock.lock
      @inbox[message[0] == "call" ? "call" : message[1]] = message if message
      @reading = false
      @arrived.broadcast
    end
  end
end
