# frozen_string_literal: true

# The first process of a Ruby tool. Its settings lie beside it, in program.json.

%w[api call_watcher channel entry_point fault files preloader program result worker
   command run].each do |name|
  load "#{__dir__}/#{name}.rb"
end

# A tool's captured files exist only in memory, so both ways to require a file look there first.
module Kernel
  private

  alias require_from_disk require

  def require(feature)
    Toolkiln.program.require_captured(feature) { require_from_disk(feature) }
  end

  def require_relative(feature)
    Toolkiln.program.require_beside(feature, Kernel.caller_locations(1, 1).first)
  end
end

Object.include(Toolkiln::Api)
File.prepend(Toolkiln::Files)
Dir.singleton_class.prepend(Toolkiln::Files::Globs)
$LOADED_FEATURES << "toolkiln.rb"

settings = JSON.parse(File.read("#{__dir__}/program.json", encoding: "UTF-8"))
Toolkiln.program = Toolkiln::Program.new(settings)
Toolkiln.program.define_data
Module.prepend(Toolkiln::EntryPoint::Definitions)
singleton_class.prepend(Toolkiln::EntryPoint::Definitions)
kind = settings["style"] == "command" ? Toolkiln::CommandWorker : Toolkiln::Worker
kind = Toolkiln::RunWorker if settings["blank"]
Toolkiln.worker = kind.new(Toolkiln.program, settings)
Toolkiln::Preloader.new(settings).preload(ARGV.shift&.to_i)
Toolkiln.worker.serve
