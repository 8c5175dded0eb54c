# frozen_string_literal: true

module Toolkiln
  # Watches what a tool opens. A call's process skips Ruby's slow way out, which is what would
  # flush a file left open, and Ruby's error for a refused open does not say what it was for.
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

      def writing?(arguments)
        options = arguments.last.is_a?(Hash) ? arguments.last : {}
        mode = options[:mode] || arguments.first
        return mode.anybits?(File::WRONLY | File::RDWR | File::CREAT) if mode.is_a?(Integer)

        mode.is_a?(String) && mode.match?(/\A([wa]|r[bt]?\+)/)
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
