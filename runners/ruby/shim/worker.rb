# frozen_string_literal: true

module Toolkiln
  # The warm parent, and the child that it forks ahead of each call.
  #
  # A child ends as any Ruby program does, with its `at_exit` blocks, finalizers and buffers. It
  # sends its reply from the last of those blocks, but the server holds the reply until the call's
  # ID appears in the output, and the parent writes that only once the child is gone.
  class Worker
    WARM_UP = '{"text":"e","list":[1,0.5,null]}'

    # @param program [Program]
    # @param settings [Hash] see runner.ts
    def initialize(program, settings)
      @program = program
      @keep_alive, @has_effects = settings.values_at("keepAlive", "hasEffects")
      @channel = Channel.new
      @output = STDOUT.dup
      @finished, @finishing = IO.pipe
      @tickets = 0
      STDOUT.sync = @output.sync = true
      # Blocks run in reverse order, so this one follows those of every library.
      Kernel.at_exit { finish($!) if Process.pid == @pid }
    end

    def serve
      # This leaves free slots, so that a short call collects no garbage and copies few pages.
      GC.start
      nil while reap(Process.fork { take_calls })
      Process.exit!(0)
    end

    def tell(kind, payload)
      @channel.tell(kind, @id, payload)
    end

    def call_tool(name, arguments)
      # Each child counts from 1, and may read an answer that the last one gave up on.
      ticket = "#{@id}.#{@tickets += 1}"
      fields = %("ticket":"#{ticket}","name":#{Result.json(name.to_s, 'name')})
      tell("call", %({#{fields},"arguments":#{Result.json(arguments, 'arguments')}}))
      kind, _, payload = @channel.await(ticket)
      kind == "result" ? parse(payload) : Kernel.raise(ToolError, parse(payload))
    end

    private

    # @return [Boolean] whether the child replied
    def reap(pid)
      _, status = Process.wait2(pid)
      note = @finished.read_nonblock(256, exception: false)
      on_exit(status, note.is_a?(String) ? note : nil)
    end

    # @param note [String, nil] what the child wrote to the parent
    def on_exit(status, note)
      note && status.success? ? mark_end(note.chomp) : report_exit(status)
    end

    # Tells the server where a call's output ends.
    def mark_end(id)
      @output.write(id)
    end

    def report_exit(status)
      signal = status.termsig && "SIG#{Signal.signame(status.termsig)}"
      @channel.tell("exit", "-", JSON.generate({ code: status.exitstatus, signal: signal }.compact))
      false
    end

    def take_calls
      @pid = Process.pid
      # A fork copies each page as it is first written. This copies most of them before the call.
      Result.json(parse(WARM_UP))
      take_call_and_stay while @keep_alive
      @result = take_call
    rescue Exception => e
      Kernel.raise @error = e
    end

    # @return [String] the result, as JSON
    def take_call
      @channel.tell("ready", "-", @pid)
      _, @id, arguments = @channel.await("call")
      result_of(arguments)
    end

    def result_of(arguments)
      value = @program.call(parse(arguments))
      # If the tool has forked, its own child returns here too.
      Process.pid == @pid ? Result.json(value) : Kernel.exit
    end

    def take_call_and_stay
      result = begin
        take_call
      ensure
        Files.flush
      end
      reply(result, nil)
      @output.write(@id)
    rescue Exception => e
      Kernel.raise unless Process.pid == @pid
      reply(nil, e)
      @output.write(@id)
    end

    # @param last_error [Exception, nil] what the call, or a block that ran at exit, last raised
    def finish_call(last_error)
      last_error = nil if last_error.is_a?(SystemExit) && last_error.success?
      error = @error || last_error
      return unless @result || error

      reply(@result, error)
      return exit_at_once unless @has_effects

      @finishing.syswrite("#{@id}\n")
      # Ruby would print the error once more.
      STDERR.reopen(File::NULL) if error && !STDERR.closed?
      Kernel.exit(0)
    end

    alias finish finish_call

    # The rest of Ruby's exit takes milliseconds. It leaves no trace if the sandbox lets the tool
    # write no file and reach no host.
    def exit_at_once
      mark_end(@id)
      @finishing.syswrite("\n")
      Process.exit!(0)
    end

    def reply(result, error)
      if error.is_a?(NoMemoryError)
        @channel.tell("exit", "-", '{"limit":"memory"}')
        Process.exit!(1)
      end
      [STDOUT, STDERR].each { |stream| stream.flush unless stream.closed? }
      error ? tell("error", Fault.new(error, @program).json) : tell("result", result)
    end

    def parse(json)
      JSON.parse(json, max_nesting: false)
    end
  end
end
