AllCops:
  # The oldest that the runner accepts: macOS ships it.
  TargetRubyVersion: 2.6
  NewCops: enable
  SuggestExtensions: false

Layout/LineLength:
  Max: 100

Style/StringLiterals:
  EnforcedStyle: double_quotes

Metrics/MethodLength:
  Max: 16

Metrics/AbcSize:
  Max: 26

Metrics/PerceivedComplexity:
  Max: 10

Metrics/CyclomaticComplexity:
  Max: 10

# Whatever a tool raises is its call's error, SystemExit and SystemStackError included.
Lint/RescueException:
  Enabled: false

# A tool may point $stdout elsewhere; the shim needs the real streams.
Style/GlobalStdStream:
  Enabled: false

# The English names would cost a require in every worker.
Style/SpecialGlobalVars:
  Enabled: false
