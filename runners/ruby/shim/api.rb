# frozen_string_literal: true

# What a tool may use: `progress`, `call` and `image`, bare or on this module.
module Toolkiln
  # Another tool failed.
  class ToolError < StandardError
    attr_reader :type, :refusal

    def initialize(fault)
      @type, @refusal = fault.values_at("type", "refusal")
      super("#{@type}: #{fault['message']}")
    end
  end

  # Object includes this, so that a tool's own methods of these names come first.
  module Api
    IMAGE_TYPES = {
      /\A\x89PNG/n => "image/png", /\A\xFF\xD8\xFF/n => "image/jpeg", /\AGIF8/n => "image/gif",
      /\ARIFF.{4}WEBP/mn => "image/webp", /\A\s*<(svg|\?xml)/n => "image/svg+xml"
    }.freeze

    private

    # @param done [Numeric]
    # @param total [Numeric, nil]
    # @param message [String, nil]
    def progress(done, total = nil, message = nil)
      step = { done: done.to_f, total: total&.to_f, message: message&.to_s&.scrub }
      Toolkiln.worker.tell("progress", Result.json(step, "progress"))
      nil
    end

    # @param name [String] a tool listed in `permissions.tools`
    # @param arguments [Hash]
    # @return [Object] its result
    def call(name, arguments = {})
      Toolkiln.worker.call_tool(name, arguments)
    end

    # @param source [String, Pathname] a file's path, or the image's bytes
    # @param mime_type [String, nil]
    # @return [Hash] a result that is an image
    def image(source, mime_type = nil)
      inline = source.is_a?(String) && source.b.match?(/\0|\A\s*</n)
      bytes = inline ? source.b : File.binread(source)
      mime_type ||= IMAGE_TYPES.find { |pattern, _| pattern.match?(bytes) }&.last
      mime_type or Kernel.raise ArgumentError, "Not a PNG, JPEG, GIF, WebP or SVG image. Give " \
                                               "its MIME type as the second argument."
      { "$content" => [{ type: "image", mimeType: mime_type, data: [bytes].pack("m0") }] }
    end
  end

  extend Api

  class << self
    attr_accessor :worker, :program

    public :progress, :call, :image
  end
end
