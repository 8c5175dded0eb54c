# frozen_string_literal: true

module Toolkiln
  # Notices the built-in methods whose answer a preloaded library must not keep for later calls.
  # Libraries redefine several of them, so they are traced and not wrapped.
  class CallWatcher
    CLOCKS = {
      "Time" => %i[now initialize], "Date" => %i[today], "DateTime" => %i[now],
      "Process" => %i[pid ppid clock_gettime times]
    }.freeze
    DRAWS = { "Kernel" => %i[rand srand], "Random" => %i[rand srand urandom bytes] }.freeze
    PROGRAMS = {
      "Kernel" => %i[` system spawn], "Process" => %i[spawn], "IO" => %i[popen]
    }.freeze
    # A trace does not show arguments, so any use of these counts as a use of the tool's files.
    FILES = {
      "Kernel" => %i[open load test], "File::Stat" => %i[initialize],
      "FileTest" => FileTest.singleton_methods
    }.freeze
    NAME_OF = Module.instance_method(:name)

    # @param has_scopes [Boolean] whether the tool can reach any file of the user's
    def initialize(has_scopes)
      tables = [CLOCKS, DRAWS, PROGRAMS, has_scopes ? FILES : {}]
      @methods = tables.reduce { |all, one| all.merge(one) { |_, left, right| left + right } }
      @names = @methods.values.flatten.to_h { |name| [name, true] }
    end

    # Calls `on_use` at each use of such a method while the block runs.
    def watch(on_use)
      traces = [TracePoint.new(:c_call) { |call| on_use.call if watched?(call) }.tap(&:enable)]
      # Since Ruby 3.1 these are written in Ruby. Tracing all such methods would slow every call.
      [Time.method(:now), Time.instance_method(:initialize)].select(&:source_location).each do |one|
        traces << TracePoint.new(:call) { on_use.call }.tap { |trace| trace.enable(target: one) }
      end
      yield
    ensure
      traces.each(&:disable)
    end

    private

    # That library draws a byte as it loads, only to see whether it can.
    def loading_securerandom?
      loading = caller_locations.find { |frame| frame.label == "<top (required)>" }
      loading&.path&.end_with?("/securerandom.rb")
    end

    def watched?(call)
      return false unless @names.key?(call.method_id)
      return false if call.method_id == :urandom && loading_securerandom?

      owner = call.defined_class
      owners = owner.singleton_class? && call.self.is_a?(Module) ? call.self.ancestors : [owner]
      owners.take_while { |one| one != Object }
            .any? { |one| @methods[NAME_OF.bind(one).call]&.include?(call.method_id) }
    end
  end
end
