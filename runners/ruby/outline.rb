# frozen_string_literal: true

# Reads a JSON array of sources, and prints for each its syntax error or its methods. It parses
# and compiles them, and runs nothing, BEGIN blocks included.

require "json"
require "ripper"

# A parser that keeps its first complaint, with the column.
class Parser < Ripper::SexpBuilderPP
  attr_reader :complaint

  def on_parse_error(message)
    @complaint = { message: message, line: lineno, byte: column } if @complaint.nil?
  end
  alias compile_error on_parse_error
end

# The methods that one source defines.
class Outline
  # Nodes whose parts all run when they do.
  UNCONDITIONAL = %i[vcall fcall call command command_call method_add_arg arg_paren args_add_block
                     assign].freeze

  # @param source [String]
  # @return [Hash] `error`, or `methods` and `calls`: see outline.ts
  def self.of(source)
    parser = Parser.new(source)
    tree = parser.parse
    RubyVM::InstructionSequence.compile(source, "tool")
    { methods: new.methods_in(tree, []), calls: new.calls_in(tree[1]) }
  rescue SyntaxError, ArgumentError, EncodingError => e
    error = located(e.message.scrub, parser.complaint)
    { error: error.merge(message: error[:message].dup.force_encoding("UTF-8").scrub) }
  end

  # The compiler knows the line best, and the parser the column.
  def self.located(text, complaint)
    line, message = text.match(/\Atool:(\d+): (.*)/)&.captures
    return complaint if complaint && (line.nil? || complaint[:line] == line.to_i)

    # Since Ruby 3.4, the reason follows a caret further down.
    { message: text[/\| +\^~* (.+)/, 1] || message || text, line: (line || 1).to_i }
  end

  def methods_in(node, owners)
    return [] unless node.is_a?(Array)

    case node.first
    when :def then [definition(node[1], node[2], owners)]
    when :defs then [definition(node[3], node[4], owners + constants(node[1]))]
    when :class, :module then methods_in(node.last, owners + constants(node[1]))
    else node.flat_map { |child| methods_in(child, owners) }
    end
  end

  # The name and line of each method that these statements are sure to call.
  def calls_in(node)
    return [] unless node.is_a?(Array)
    return [] if node.first.is_a?(Symbol) && !UNCONDITIONAL.include?(node.first)

    _, name, (line,) = node[1] if %i[vcall fcall command].include?(node.first)
    [*(name && [[name, line]]), *node.flat_map { |child| calls_in(child) }]
  end

  private

  def constants(node)
    node.flatten.each_cons(2).select { |type, _| type == :@const }.map(&:last)
  end

  def definition(name, list, owners)
    list = list[1] if list.first == :paren
    { name: name[1], owner: owners.join("::"), line: name[2][0], parameters: parameters(list) }
  end

  def parameters(list)
    _, required, optional, rest, trailing, keywords, keyword_rest = list
    [
      *[*required, *trailing].map { |name| parameter("positional", name) },
      *optional.to_a.map { |name, default| parameter("positional", name, default) },
      *(rest && [{ kind: "rest" }]),
      *keywords.to_a.map { |name, default| parameter("keyword", name, default) },
      *(keyword_rest.is_a?(Array) ? [{ kind: "keywords" }] : [])
    ]
  end

  def parameter(kind, token, default = nil)
    name = token[1].is_a?(String) ? token[1].chomp(":") : nil
    shown = default ? { optional: true, **literal(default) } : { optional: false }
    { kind: kind, name: name, **shown }.compact
  end

  # What a default shows of its parameter's JSON type.
  def literal(node)
    case node.first
    when :@int, :@float then { type: "number", text: node[1] }
    when :string_literal then { type: "string", text: plain_string(node[1]) }
    when :array then { type: "array" }
    when :hash then { type: "object" }
    when :var_ref then keyword(node[1][1])
    else {}
    end
  end

  def keyword(word)
    return { type: "boolean", text: word } if %w[true false].include?(word)

    word == "nil" ? { type: "null" } : {}
  end

  def plain_string(content)
    return "" if content.size == 1

    type, text = content[1]
    text if content.size == 2 && type == :@tstring_content && text.match?(/\A[^\\\n]*\z/)
  end
end

$VERBOSE = nil
print JSON.generate(JSON.parse($stdin.read).map { |source| Outline.of(source) })
