# frozen_string_literal: true

module Toolkiln
  # The whole arguments, with symbol keys as diy-tools-mcp gives them. A string finds them too.
  class Arguments < Hash
    %i[[] fetch dig key? has_key? include? member? delete].each do |name|
      define_method(name) { |key, *rest, &block| super(symbol(key), *rest, &block) }
    end

    %i[values_at fetch_values slice].each do |name|
      define_method(name) { |*keys| super(*keys.map { |key| symbol(key) }) }
    end

    def []=(key, value)
      super(symbol(key), value)
    end

    private

    def symbol(key)
      key.is_a?(String) ? key.to_sym : key
    end
  end

  # The tool's code: compiled in the parent, run in the child.
  class Program
    # @param greeting [Hash] see runner.ts
    def initialize(greeting)
      @path, @sources, @entry, @style = greeting.values_at("path", "sources", "entry", "style")
      @paths = @sources.keys.to_h { |path| [File.absolute_path(path), path] }
      @compiled = @paths.to_h do |absolute, path|
        [path, RubyVM::InstructionSequence.compile(@sources[path], path, absolute)]
      end
    end

    # @param arguments [Hash{String => Object}]
    # @return [Object] what the entry point returned
    def call(arguments)
      run(@path)
      *owner, name = @entry.split(".")
      receiver = owner.empty? ? TOPLEVEL_BINDING.receiver : Object.const_get(owner.first)
      invoke(Kernel.instance_method(:method).bind(receiver).call(name),
             arguments.transform_keys(&:to_sym))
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

    def invoke(method, arguments)
      return method.call if method.parameters.empty?

      names = method.parameters.select { |kind, _| %i[req opt].include?(kind) }.map(&:last)
      return method.call(Arguments[arguments]) if whole?(method, names, arguments)

      values = positional(names, arguments)
      arguments.empty? ? method.call(*values) : method.call(*values, **arguments)
    end

    def whole?(method, names, arguments)
      @style == "object" || (method.parameters == [[:req, names[0]]] && !arguments.key?(names[0]))
    end

    # Positional parameters are filled by name.
    def positional(names, arguments)
      given = names.take_while { |name| arguments.key?(name) }
      later = names.drop(given.size).find { |name| arguments.key?(name) }
      if later
        Kernel.raise ArgumentError, "#{later} was given without #{names[given.size]}, which " \
                                    "comes before it. Pass both, or make them keyword parameters."
      end
      given.map { |name| arguments.delete(name) }
    end
  end
end
