# frozen_string_literal: true

module Toolkiln
  # The warm parent, and the child that it forks ahead of each call.
  class Worker
    REHEARSAL = '{"text":"e","list":[1,0.5,null]}'

    # @return [Array<Proc>] the tool's `at_exit` blocks
    attr_reader :farewells

    def initialize
      @channel = Channel.new
      @output = STDOUT.dup
      @replied, @replying = IO.pipe
      @tickets = 0
      @farewells = []
      STDOUT.sync = @output.sync = true
    end

    def serve
      greeting = JSON.parse(@channel.line)
      @program = Toolkiln.program = Program.new(greeting)
      @keep_alive = greeting["keepAlive"]
      greeting["preload"].each { |feature, installed| preload(feature, installed) }
      # Leaves free slots, so that a short call collects no garbage and so copies few pages.
      GC.start
      nil while reap(Process.fork { take_calls })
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

    # A failure is left for the tool's own `require` to report.
    def preload(feature, installed)
      installed ? require(feature) : require_without_gems(feature)
    rescue ScriptError, StandardError
      nil
    end

    # @return [Boolean] whether the child replied
    def reap(pid)
      _, status = Process.wait2(pid)
      return true if @replied.read_nonblock(64, exception: false).is_a?(String)

      signal = status.termsig && "SIG#{Signal.signame(status.termsig)}"
      @channel.tell("exit", "-", JSON.generate({ code: status.exitstatus, signal: signal }.compact))
      false
    end

    def take_calls
      @pid = Process.pid
      rehearse
      take_call
      take_call while @keep_alive
      @replying.write(".")
      Process.exit!(0)
    end

    # A fork copies each page as it is first written. This has most of them copied before the call.
    def rehearse
      Result.json(parse(REHEARSAL))
    end

    def take_call
      @channel.tell("ready", "-", @pid)
      _, @id, arguments = @channel.await("call")
      kind, payload = outcome(arguments)
      [STDOUT, STDERR].each { |stream| stream.flush unless stream.closed? }
      @output.write(@id)
      tell(kind, payload)
    end

    def outcome(arguments)
      ["result", Result.json(run(parse(arguments)))]
    rescue NoMemoryError
      @channel.tell("exit", "-", '{"limit":"memory"}')
      Process.exit!(1)
    rescue Exception => e
      Process.pid == @pid ? ["error", Fault.new(e, @program).json] : Kernel.raise
    end

    def run(arguments)
      value = @program.call(arguments)
      # The tool forked, and this is its child.
      Process.pid == @pid ? value : Kernel.exit
    ensure
      @farewells.pop.call until @keep_alive || @farewells.empty?
      Files.flush
    end

    def parse(json)
      JSON.parse(json, max_nesting: false)
    end
  end
end

# What a tool finds changed.
module Kernel
  private

  def require_relative(feature)
    Toolkiln.program.require_beside(feature, Kernel.caller_locations(1, 1).first)
  end

  # Runs at the end of the call.
  def at_exit(&block)
    Toolkiln.worker.farewells.push(block).last
  end
end

Object.include(Toolkiln::Context)
File.prepend(Toolkiln::Files)
Dir.singleton_class.prepend(Toolkiln::Files::Globs)
$LOADED_FEATURES << "toolkiln.rb"
(Toolkiln.worker = Toolkiln::Worker.new).serve
