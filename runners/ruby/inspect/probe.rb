# frozen_string_literal: true

# Prints this Ruby's executable, its version and the paths that it must read.

require "rbconfig"

prefix = RbConfig::CONFIG["prefix"]
paths = [*$LOAD_PATH, *Gem.path, Gem.default_dir, RbConfig::CONFIG["rubylibprefix"]]
paths << File.join(RbConfig::CONFIG["libdir"], RbConfig::CONFIG["LIBRUBY_SO"])
# Conda and Homebrew keep shared libraries and certificates in their own prefix.
paths += ["#{prefix}/lib", "#{prefix}/ssl"] if File.directory?("#{prefix}/conda-meta")
brew = prefix[%r{\A(.*)/Cellar/}, 1]
paths += Dir["#{brew}/{Cellar,opt,lib,etc/openssl*,etc/ca-certificates}"] if brew
[RbConfig.ruby, RUBY_VERSION, *paths].each { |word| print word, "\0" }
