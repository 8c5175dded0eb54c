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

# What a source's calls with literal arguments tell about it.
class Calls
  DECLARATIONS = %i[def defs class module assign void_stmt alias].freeze
  LOADERS = %w[require require_relative include].freeze
  INPUTS = %w[ARGV ARGF STDIN $stdin $* $< OptionParser].freeze

  def initialize(tree)
    @statements = tree[1]
    @nodes = []
    pending = [tree]
    while (node = pending.pop)
      @nodes << node
      pending.concat(node.grep(Array).reverse)
    end
  end

  def to_h
    aliased = @nodes.select { |type, _| type == :alias }.map { |node| node[1] }
    named = aliased + first_arguments("alias_method") + first_arguments("define_method")
    mixed_in = first_arguments("include") + first_arguments("extend")
    { aliases: named.map { |node| tokens(node).join }, requires: requires,
      mixins: mixed_in.map { |node| tokens(node).join("::") }, doesWork: does_work?,
      readsCommandLine: reads_command_line? }
  end

  private

  def does_work?
    @statements.any? do |node|
      !DECLARATIONS.include?(node[0]) && !LOADERS.include?(tokens(node)[0])
    end
  end

  def reads_command_line?
    @nodes.any? { |type, name| %i[@const @gvar].include?(type) && INPUTS.include?(name) }
  end

  # Each is a name, and whether it is relative to the requiring file.
  def requires
    beside = first_arguments("require_relative").map { |node| string(node) } +
             first_arguments("require").map { |node| beside_file(node) }
    from_project = first_arguments("require").map { |node| string(node) }.grep(%r{\A\./})
    beside.compact.product([true]) + from_project.product([false])
  end

  # The name in File.expand_path(NAME, __dir__), File.join(__dir__, NAME) or "#{__dir__}/NAME".
  def beside_file(node)
    words = tokens(node)
    return words[1].delete_prefix("/") if words.size == 2 && words[0] == "__dir__"
    return unless words[0] == "File" && %w[expand_path join].include?(words[1])

    File.join(words.drop(2) - ["__dir__"]) if words.include?("__dir__")
  end

  def first_arguments(name)
    @nodes.map do |type, callee, arguments|
      callee = callee[1] if type == :method_add_arg && callee[0] == :fcall
      next unless %i[command method_add_arg].include?(type) && callee[1] == name

      arguments = arguments[1] if arguments[0] == :arg_paren
      arguments[1][0] if arguments && arguments[0] == :args_add_block
    end.grep(Array)
  end

  def string(node)
    return unless node[0] == :string_literal

    tokens(node)[0] if node[1].drop(1).map(&:first) == [:@tstring_content]
  end

  def tokens(node)
    node.flatten.each_cons(2).select { |type, _| %i[@ident @const @tstring_content].include?(type) }
        .map(&:last)
  end
end

# The methods that one source defines.
class Outline
  # @param source [String]
  # @return [Hash] `error`, or `methods`, `aliases`, `mixins` and `requires`: see outline.ts
  def self.of(source)
    parser = Parser.new(source)
    tree = parser.parse
    RubyVM::InstructionSequence.compile(source, "tool")
    { methods: new.methods_in(tree, []), **Calls.new(tree).to_h }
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
