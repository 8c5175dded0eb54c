# frozen_string_literal: true

module Toolkiln
  # Watches what a tool opens. A kept-alive tool never exits, so its open files are flushed after
  # each call. And Ruby's error for a refused open does not say whether it was to read or write.
  module Files
    OPENED = ObjectSpace::WeakMap.new
    RESOLVER_SETTINGS = "/etc/resolv.conf"

    class << self
      def flush
        OPENED.each_value { |file| file.flush unless file.closed? }
      end

      # @return [String, nil] what the open that raised `error` needed
      def permission(error)
        error.instance_variable_get(:@toolkiln_permission)
      end

      # The sandbox hides the file and answers for names itself, but a recent net/http stops
      # loading when it is refused. So an empty one stands in.
      def resolver_settings
        File.read(RESOLVER_SETTINGS) && RESOLVER_SETTINGS
      rescue Errno::EACCES, Errno::EPERM
        File::NULL
      end

      # Dir.glob takes a folder that is refused for an empty one. This complains as a standard
      # program would, which the server answers with advice.
      def report_unlisted(pattern, base)
        start = File.path(pattern)[/\A[^*?\[{]*/].sub(%r{[^/]*\z}, "")
        folder = File.absolute_path(start, base.is_a?(Dir) ? base.path : base)
        Dir.open(folder).close
      rescue Errno::EACCES, Errno::EPERM
        Kernel.warn("ruby: cannot list '#{folder}': Permission denied")
      rescue SystemCallError
        nil
      end

      def writing?(arguments)
        options = arguments.last.is_a?(Hash) ? arguments.last : {}
        mode = options[:mode] || arguments.first
        return mode.anybits?(File::WRONLY | File::RDWR | File::CREAT) if mode.is_a?(Integer)

        mode.is_a?(String) && mode.match?(/\A([wa]|r[bt]?\+)/)
      end
    end

    # These wrap Dir's own methods.
    module Globs
      %i[glob []].each do |name|
        define_method(name) do |*arguments, **options, &block|
          found = super(*arguments, **options, &block)
          pattern = Array(arguments.first).first
          Files.report_unlisted(pattern, options[:base]) if pattern && !found&.any?
          found
        end
      end
    end

    def initialize(path, *arguments)
      path = Files.resolver_settings if path == RESOLVER_SETTINGS && !Files.writing?(arguments)
      super
      OPENED[self] = self if Files.writing?(arguments)
    rescue SystemCallError => e
      e.instance_variable_set(:@toolkiln_permission, Files.writing?(arguments) ? "write" : "read")
      Kernel.raise
    end
    ruby2_keywords :initialize if respond_to?(:ruby2_keywords, true)
  end
end
