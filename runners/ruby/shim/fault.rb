# frozen_string_literal: true

module Toolkiln
  # Describes an exception for the server.
  class Fault
    STARTS_PROGRAM = /\A(spawn|system|exec|popen|`)\z/.freeze
    WRITES = /\A(write|binwrite|mkdir|rmdir|unlink|delete|rename|symlink|link|chmod|chown|utime|
                 truncate|mkfifo|copy_stream)\z/x.freeze
    DENIED = /\A[\w ]+?(?: @ \w+)? - (.+)\z/m.freeze
    SHOWN_FRAMES = 24
    NO_GEMS = "A tool can require the standard library, and gems that the user has installed. " \
              "For other packages, write it in Python or TypeScript, with \"dependencies\"."

    # @param error [Exception]
    # @param program [Program]
    def initialize(error, program)
      @error = error
      @program = program
    end

    # @return [String] JSON
    def json
      fault = { type: @error.class.name || "Error", message: message, traceback: traceback }
      fault.transform_values! { |text| readable(text) }
      cause = causes.map { |error| refusal(error) }.compact.first
      JSON.generate(cause ? fault.merge(refusal: cause) : fault)
    end

    private

    def readable(text)
      text.to_s.dup.force_encoding(Encoding::UTF_8).scrub
    end

    def message
      return "#{@error.message}. #{NO_GEMS}" if @error.is_a?(LoadError) && @error.path
      return @error.message unless @error.is_a?(SystemExit)

      "The tool called exit with status #{@error.status}. Return a value, or raise an error."
    end

    def causes
      chain = [@error]
      chain << chain.last.cause while chain.last.cause && chain.size < 5
      chain
    end

    def traceback
      causes.flat_map do |error|
        heading = "Caused by #{error.class}: #{readable(error.message)}"
        error.equal?(@error) ? frames(error) : [heading, *frames(error)]
      end.join("\n")
    end

    # The frames of the shim and of RubyGems' `require` would only distract.
    def frames(error)
      all = (error.backtrace || []).map { |frame| readable(frame) }
      all.reject! { |frame| frame.start_with?("-e:", "<internal:", "#{__dir__}/") }
      cut = all.size - SHOWN_FRAMES
      all[SHOWN_FRAMES / 2, cut] = "... #{cut} more frames" if cut > 1
      all.map do |frame|
        line = @program.line_at(*frame.match(/\A(.*?):(\d+)/)&.captures)
        line ? "  #{frame}\n    #{line.strip[0, 200]}" : "  #{frame}"
      end
    end

    def refusal(error)
      return error.refusal if error.is_a?(ToolError)
      return { permission: "env", value: readable(error.key) } if unset_variable?(error)

      file_refusal(error) if [Errno::EACCES, Errno::EPERM, Errno::EXDEV].include?(error.class)
    end

    def file_refusal(error)
      subject = readable(error.message)[DENIED, 1]
      return if subject.nil? || subject.match?(/\A\w+\(2\)|\AFailed to open/)

      permission = permission_for(error)
      return { permission: "run", value: subject } if permission == "run" && !subject.include?("/")

      # Of `rename` and `link`, the message has both paths.
      path = subject[/\A\(.*, (.*)\)\z/m, 1] || subject
      { permission: permission, value: readable(File.absolute_path(path)) }
    end

    def unset_variable?(error)
      error.is_a?(KeyError) && error.receiver.equal?(ENV)
    rescue ArgumentError
      # A KeyError that was raised by hand has no receiver.
      false
    end

    def permission_for(error)
      return Files.permission(error) if Files.permission(error)

      name = error.backtrace_locations&.first&.base_label.to_s
      return "run" if name.match?(STARTS_PROGRAM)

      name.match?(WRITES) ? "write" : "read"
    end
  end
end
