# frozen_string_literal: true

# RubyGems is most of Ruby's start-up time, so it loads when something first needs it.
autoload :Gem, "rubygems"
autoload :RbConfig, "rbconfig"
autoload :Monitor, "monitor"

# RubyGems replaces both methods as it loads.
module Kernel
  private

  alias require_without_gems require

  def require(feature)
    Toolkiln.program.require_captured(feature) { return require_without_gems(feature) }
  rescue LoadError
    Kernel.raise unless Object.autoload?(:Gem) && require_without_gems("rubygems")
    require(feature)
  end

  def gem(*requirements)
    require_without_gems("rubygems")
    gem(*requirements)
  end
end
