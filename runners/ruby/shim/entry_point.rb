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

  # Calls the tool's method with a call's arguments, exactly once.
  #
  # A file may call that method itself as it loads. So while it loads, each method of that name is
  # wrapped, and the file's own call becomes the real one: it gets the real arguments, inside
  # whatever the file has set up around it. A further call only repeats the result.
  class EntryPoint
    # Ruby calls these as a method is defined.
    module Definitions
      private

      def method_added(name)
        super
        Toolkiln.program.entry_point.on_definition(self, name)
      end

      def singleton_method_added(name)
        super
        Toolkiln.program.entry_point.on_definition(singleton_class, name)
      end
    end

    # @param name [String] such as "main" or "Reports::Weekly.run"
    # @param style [String] "keywords" or "object"
    def initialize(name, style)
      @owner, _, name = name.rpartition(".")
      @name = name.to_sym
      @style = style
      @originals = {}
    end

    attr_writer :style

    # @param arguments [Hash{Symbol => Object}]
    # @yield loads the tool's file, unless it is loaded
    # @return [Object] what the method returned
    def call(arguments, &load)
      @arguments = arguments
      @results = []
      @error = nil
      while_loading(&load)
      Kernel.raise @error if @error

      @results.fetch(0) do
        @results[0] = invoke(Kernel.instance_method(:method).bind(receiver).call(@name))
      end
    end

    def on_definition(owner, name)
      return unless @loading && name == @name && !@defining

      original = owner.instance_method(name)
      @originals[owner] = original
      entry = self
      define(owner, Kernel.lambda { |*arguments, &block|
        method = original.bind(self)
        entry.intercepts?(method) ? entry.call_early(method) : method.call(*arguments, &block)
      })
    end

    # A top-level method belongs to Object, so any object can call it.
    def intercepts?(method)
      @loading && ((@owner.empty? && method.owner == Object) || method.receiver.equal?(receiver))
    rescue NameError
      false
    end

    def call_early(method)
      @loading = false
      @error = nil
      @results.fetch(0) { (@results << invoke(method)).last }
    rescue Exception => e
      # The call has failed, even if the file rescues this.
      Kernel.raise @error = e
    ensure
      @loading = true
    end

    private

    def receiver
      @owner.empty? ? TOPLEVEL_BINDING.receiver : Object.const_get(@owner)
    end

    def while_loading
      @loading = true
      yield
    rescue SystemExit => e
      # A file that has run the method often exits afterwards.
      Kernel.raise unless @error || (e.success? && !@results.empty?)
    ensure
      @loading = false
      owners = @originals.keys.reject(&:frozen?)
      owners.each { |owner| define(owner, @originals[owner]) }
      @originals.clear
      Kernel.at_exit { cover_exit_blocks(owners) } unless owners.empty?
    end

    # Keeps the `at_exit` blocks that the file registered as it loaded from doing the work again.
    def cover_exit_blocks(owners)
      @loading = true
      @results << nil if @results.empty?
      owners.reject(&:frozen?).each { |owner| on_definition(owner, @name) }
    end

    def define(owner, body)
      @defining = true
      hidden = owner.private_method_defined?(@name)
      owner.__send__(:remove_method, @name)
      owner.__send__(:define_method, @name, body)
      owner.__send__(:ruby2_keywords, @name) if body.is_a?(Proc) && RUBY_VERSION >= "2.7"
      owner.__send__(:private, @name) if hidden
    ensure
      @defining = false
    end

    def invoke(method)
      kinds = method.parameters.map(&:first)
      return method.call if kinds.empty?

      names = method.parameters.select { |kind, _| %i[req opt].include?(kind) }.map(&:last)
      takes_rest = (kinds & %i[key keyreq keyrest rest]).any?
      return method.call(Arguments[@arguments]) if whole?(kinds, names, takes_rest)

      values = positional_values(names)
      rest = @arguments.reject { |name, _| names.include?(name) }
      return method.call(*values) if rest.empty?

      # Ruby would pass these as one Hash, in place of the next positional parameter.
      takes_rest or Kernel.raise ArgumentError, "#{@name} has no parameter named #{rest.keys[0]}."
      method.call(*values, **rest)
    end

    # Inspection cannot see the parameters of an alias, so it calls its style "keywords".
    def whole?(kinds, names, takes_rest)
      return true if @style == "object"
      return false if takes_rest || @arguments.empty?

      kinds.count(:req) == 1 && (names & @arguments.keys).empty?
    end

    def positional_values(names)
      given = names.take_while { |name| @arguments.key?(name) }
      later = names.drop(given.size).find { |name| @arguments.key?(name) }
      if later
        Kernel.raise ArgumentError, "#{later} was given without #{names[given.size]}, which " \
                                    "comes before it. Pass both, or make them keyword parameters."
      end
      @arguments.values_at(*given)
    end
  end
end
