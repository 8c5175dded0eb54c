# frozen_string_literal: true

require 'find'

def main(folder: 'src', tags: %w[TODO FIXME])
  note = /\b(#{Regexp.union(tags)})\b:?\s*(.*)/
  Find.find(folder).select { |path| File.file?(path) }.flat_map { |path| notes_in(path, note) }
end

def notes_in(path, note)
  text = File.read(path, encoding: 'UTF-8').scrub
  return [] if text.include?("\0")

  text.each_line.with_index(1).filter_map do |line, number|
    found = note.match(line)
    { file: path, line: number, tag: found[1], text: found[2].strip } if found
  end
end
