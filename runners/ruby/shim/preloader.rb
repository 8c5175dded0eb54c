# frozen_string_literal: true

module Toolkiln
  # Loads, once for all calls, the libraries whose `require`s open the tool's file. No code of the
  # tool runs before those, so it cannot have changed a setting that they read.
  #
  # A library can still do something as it loads that each call must do for itself: use the tool's
  # files, read a clock, start a program, or make a thread, a stream or a random value. This process
  # then starts over, and leaves that library and the later ones to each call.
  class Preloader
    # These only work on the text of a path.
    PURE = %i[absolute_path basename dirname expand_path extname fnmatch fnmatch? join path
              split].freeze
    # No trace tells of a read of the process's ID by these names.
    PROCESS_ID = /\$(\$|PID|PROCESS_ID)/n.freeze

    # @param settings [Hash] see runner.ts
    def initialize(settings)
      @source = settings["sources"][settings["path"]]
      @command = settings["command"]
      @scopes = settings["scopes"].map { |scope| File.expand_path(scope) }
      @environment = ENV.to_h
      @folder = Dir.pwd
    end

    # @param limit [Integer, nil] how many libraries an earlier attempt loaded without harm
    def preload(limit)
      features = opening_requires
      features = features.first(limit) if limit
      watching_paths do
        features.each_with_index do |feature, index|
          @loaded = index
          preload_one(feature)
        end
      end
    end

    # Starts over if a file operation with these arguments concerns the tool's scopes.
    def check_operation(arguments)
      subjects = [arguments.first].flatten
      paths = subjects.select { |one| one.is_a?(String) || one.respond_to?(:to_path) }
      base = arguments.last[:base] if arguments.last.is_a?(Hash)
      start_over if paths.any? { |path| in_scope?(File.expand_path(path, base)) }
    end

    private

    def opening_requires
      verbose = $VERBOSE
      $VERBOSE = nil
      body = RubyVM::AbstractSyntaxTree.parse(@source).children.last
      statements = body&.type == :BLOCK ? body.children : [body]
      statements.map { |node| required_library(node) }.take_while(&:itself)
    ensure
      $VERBOSE = verbose
    end

    # @return [String, nil] the name in `require "name"`, unless that is a path
    def required_library(node)
      return unless node&.type == :FCALL && node.children.first == :require

      argument, *others = node.children.last&.children
      return unless argument.respond_to?(:type) && argument.type == :STR && others.none?

      name = argument.children.first
      name unless name.start_with?("/", ".", "~")
    end

    def preload_one(feature)
      before = unshareable
      files = $LOADED_FEATURES.dup
      CallWatcher.new(@scopes.any?).watch(method(:start_over)) { require feature }
      added = ($LOADED_FEATURES - files).select { |path| path.start_with?("/") }
      start_over if (unshareable - before).any? || added.any? { |path| per_call?(path) }
    rescue Exception
      # The tool's own `require` will fail in the same way, with a backtrace that shows its line.
      start_over
    end

    # The standard library reads the process's ID only when it is used.
    def per_call?(path)
      return true if in_scope?(path)
      return false if path.start_with?(RbConfig::CONFIG["rubylibdir"]) || !path.end_with?(".rb")

      File.binread(path).match?(PROCESS_ID)
    end

    # A fork loses threads, and shares the position of a stream and the seed of a generator. The
    # scratch folder is emptied before each call.
    def unshareable
      streams = ObjectSpace.each_object(IO).select { |io| open?(io) }
      [*Thread.list, *streams, *ObjectSpace.each_object(Random)].map(&:object_id) +
        Dir.children(@environment["TMPDIR"])
    end

    def open?(stream)
      !stream.closed?
    rescue IOError
      # An open that failed leaves a stream that was never initialized.
      false
    end

    def in_scope?(path)
      @scopes.any? { |scope| path == scope || path.start_with?(File.join(scope, "")) }
    end

    # Every class method of File, IO and Dir reports its arguments while the block runs.
    def watching_paths
      watchers = [File, IO, Dir].map { |owner| watch(owner) }
      yield
    ensure
      watchers.each { |one| one.instance_methods.each { |name| one.remove_method(name) } }
    end

    def watch(owner)
      preloader = self
      watcher = Module.new
      ((owner.singleton_methods(false) | [:new]) - PURE).each do |name|
        watcher.define_method(name) do |*arguments, &block|
          preloader.check_operation(arguments)
          super(*arguments, &block)
        end
        watcher.send(:ruby2_keywords, name) if watcher.respond_to?(:ruby2_keywords, true)
      end
      owner.singleton_class.prepend(watcher)
      watcher
    end

    def start_over
      options = { 3 => 3, chdir: @folder, unsetenv_others: true }
      Process.exec(@environment, *@command, @loaded.to_s, options)
    end
  end
end
