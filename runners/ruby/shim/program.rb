# frozen_string_literal: true

module Toolkiln
  # The tool's files, which the parent compiles and each child runs.
  class Program
    # @return [EntryPoint]
    attr_reader :entry_point

    # @param settings [Hash] see runner.ts
    def initialize(settings)
      @path, @sources = settings.values_at("path", "sources")
      @entry_name = settings["entry"]
      @entry_point = EntryPoint.new(*settings.values_at("entry", "style"))
      @paths = @sources.keys.to_h { |path| [File.absolute_path(path), path] }
      @compiled = @paths.to_h do |absolute, path|
        [path, RubyVM::InstructionSequence.compile(@sources[path], path, absolute)]
      end
    end

    # @param arguments [Hash{String => Object}]
    # @return [Object] what the entry point returned
    def call(arguments)
      @entry_point.call(arguments.transform_keys(&:to_sym)) { run(@path) }
    end

    # Runs the tool's file as `ruby FILE` does.
    def run_as_main
      run(@path)
    end

    # @return [Array<String>, nil] the entry point's parameters, if a top-level `def` defines it
    def entry_parameters
      found = nil
      @compiled[@path].each_child { |code| found = code if code.label == @entry_name }
      # A method's local variables begin with its parameters, whose count the fifth member gives.
      found&.to_a&.then { |parts| parts[10].first(parts[4][:arg_size]).map(&:to_s) }
    end

    # Runs the captured file that `feature` names, or else the block.
    def require_captured(feature)
      name = feature.to_s
      return yield unless name.start_with?("/", "./", "../")

      path = @paths[File.absolute_path(name.end_with?(".rb") ? name : "#{name}.rb")]
      path ? run(path) : yield
    end

    # @param from [Thread::Backtrace::Location]
    def require_beside(feature, from)
      target = File.absolute_path(feature, File.dirname(from.absolute_path || from.path))
      return require(target) unless @sources.key?(from.path)

      require_captured(target) do
        Kernel.raise LoadError, "cannot load such file -- #{feature}. Only files that are named " \
                                "literally by a tool added with source_path are captured with it."
      end
    end

    # @return [String, nil] a line of the tool's own
    def line_at(path = nil, number = nil)
      @sources[path]&.each_line&.first(number.to_i)&.last
    end

    # Ruby defines DATA only for the file that it was started with.
    def define_data
      source = @sources[@path]
      return unless source.include?("__END__")

      %w[ripper stringio].each { |library| require library }
      (line,), kind = Ripper.lex(source).last
      return unless kind == :on___end__

      Object.const_set(:DATA, StringIO.new(source))
      line.times { DATA.gets }
    end

    private

    # @return [Boolean] false if the file has run already
    def run(path)
      code = @compiled.delete(path)
      code&.eval
      !code.nil?
    rescue Exception
      @compiled[path] = code
      Kernel.raise
    end
  end
end
