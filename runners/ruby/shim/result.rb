# frozen_string_literal: true

module Toolkiln
  # A value that JSON cannot hold.
  class ResultError < StandardError; end

  # Turns a value into JSON, or says where it cannot. JSON.generate alone would write any object as
  # its `to_s`, and `#<Thing:0x...>` is no result.
  class Result
    DEEPEST = 1_000
    # Their text is their value.
    TEXTUAL = %w[Symbol Time Date Pathname URI::Generic IPAddr BigDecimal Rational].freeze
    RECORDS = %w[Struct OpenStruct Data].freeze

    # @param value [Object]
    # @param root [String] what an error calls the value
    # @return [String]
    def self.json(value, root = "result")
      JSON.generate(new(root).plain(value), max_nesting: false)
    end

    def initialize(root)
      @root = root
      @path = []
      @open = {}.compare_by_identity
    end

    # @return [Object] the value, made of what JSON has
    def plain(value)
      case value
      when String then text(value)
      when Integer, true, false, nil then value
      when Float then value.finite? ? value : refuse("#{value}, which JSON cannot hold,")
      when Hash then within(value) { object(value) }
      when Array then within(value) { Array.new(value.size) { |index| at(index, value[index]) } }
      when Object then within(value) { plain(converted(value)) }
      else refuse("a BasicObject")
      end
    end

    private

    def at(step, value)
      @path.push(step)
      plain(value).tap { @path.pop }
    end

    def within(value)
      refuse("a cycle") if @open.key?(value)
      refuse("nesting deeper than #{DEEPEST} levels") if @path.size >= DEEPEST
      @open[value] = true
      yield.tap { @open.delete(value) }
    end

    def object(hash)
      fields = {}
      hash.each_pair do |key, value|
        name = name_of(key)
        refuse("a second key #{name.inspect}") if fields.key?(name)
        fields[name] = at(name, value)
      end
      fields
    end

    def name_of(key)
      case key
      when String, Symbol, Numeric, true, false, nil then text(key.to_s, "a key with ")
      else one_of?(key, TEXTUAL) ? key.to_s : refuse("a key of class #{key.class}")
      end
    end

    # Bytes with no encoding, as from Net::HTTP, are taken for UTF-8.
    def text(string, holder = "")
      utf8 = case string.encoding
             when Encoding::UTF_8 then string
             when Encoding::BINARY, Encoding::US_ASCII then string.dup.force_encoding("UTF-8")
             else string.encode("UTF-8")
             end
      return utf8 if utf8.valid_encoding?

      flaw = utf8.b.match?(/\xED[\xA0-\xBF]/n) ? "a lone surrogate" : "bytes that are not UTF-8"
      refuse(holder + flaw, "Use `scrub` or `encode` for text, and Base64 for binary data.")
    rescue EncodingError
      refuse("#{holder}text that is not valid #{string.encoding}")
    end

    def converted(value)
      unless value.method(:to_json).owner.name.to_s.match?(/\A(JSON::|Object\z)/)
        return JSON.parse(value.to_json, max_nesting: false, allow_nan: true)
      end
      return value.to_h if one_of?(value, RECORDS)
      return written(value) if one_of?(value, TEXTUAL)

      way = value.respond_to?(:to_h) && !value.is_a?(Enumerable) ? "to_h" : "to_s"
      refuse("a #{value.class}, which JSON cannot hold,",
             "Convert it, as with `#{value.is_a?(Enumerable) ? 'to_a' : way}`.")
    end

    def written(value)
      value.respond_to?(:finite?) && !value.finite? ? value.to_f : value.to_s
    end

    def one_of?(value, names)
      value.class.ancestors.any? { |ancestor| names.include?(ancestor.name) }
    end

    def refuse(what, advice = nil)
      steps = @path.first(40).map do |step|
        step.is_a?(String) && step.match?(/\A[a-z_]\w*\z/i) ? ".#{step}" : "[#{step.inspect}]"
      end
      Kernel.raise ResultError, ["There is #{what} at #{@root}#{steps.join}.", *advice].join(" ")
    end
  end
end
