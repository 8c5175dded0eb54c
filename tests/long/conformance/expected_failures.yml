server:
  # Capabilities that toolkiln does not advertise: prompts, completions, logging, and
  # subscriptions to resources.
  - prompts-list
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-embedded-resource
  - prompts-get-with-image
  - caching:sep-2549-prompts-list-caching-hints
  - input-required-result-non-tool-request
  - completion-complete
  - logging-set-level
  - tools-call-with-logging
  - resources-subscribe
  - resources-unsubscribe

  # These need a tool that asks the client for a form, a sample or roots of its own. Only toolkiln
  # asks, so that no tool can imitate the approval prompt.
  - tools-call-sampling
  - tools-call-elicitation
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums
  - input-required-result-basic-elicitation
  - input-required-result-basic-sampling
  - input-required-result-basic-list-roots
  - input-required-result-multiple-input-requests
  - input-required-result-multi-round
  - input-required-result-capability-check
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400

  # It sends an answer to a question that was never asked, and toolkiln asks anew.
  - input-required-result-ignore-extra-params

  # Warnings only: resuming a broken stream is optional, and is not offered.
  - server-sse-polling
