# frozen_string_literal: true

module Toolkiln
  # Answers calls that each bring their own program. Only the child that runs one ever sees it.
  class RunWorker < CommandWorker
    WHOLE = [%w[args], %w[arguments], %w[params]].freeze
    REHEARSAL = { "path" => "-", "sources" => { "-" => "def main(a: 1)\n[a]\nend" },
                  "entry" => "main" }.freeze

    # A child replies for a method, and marks that. The parent replies for a script.
    def tell(kind, payload)
      super(kind, Process.pid == @pid && %w[result error].include?(kind) ? "=#{payload}" : payload)
    end

    private

    def take_calls
      @pid = Process.pid
      # A fork copies each page as it is first written. This copies most of them before the call.
      Result.json(parse(WARM_UP))
      Program.new(REHEARSAL).entry_parameters
      @channel.tell("ready", "-", @pid)
      _, @id, json = @channel.await("call")
      sent = parse(json)
      @path = sent["path"]
      Toolkiln.program = @program = Program.new(sent)
      @program.define_data
      script?(sent) ? run_script(sent["command"]) : call_entry_point(sent)
    rescue Exception => e
      Kernel.raise @error = e
    end

    def script?(sent)
      taken = @program.entry_parameters
      taken.nil? || (sent["wantsScript"] && (taken & sent["names"]).empty?)
    end

    def run_script(given)
      Kernel.raise ArgumentError, given["problem"] if given["problem"]
      @is_script = true
      run_command(given)
    end

    def call_entry_point(sent)
      # With no arguments, only its name shows that a parameter is for all of them.
      takes_all = sent["names"].empty? && WHOLE.include?(@program.entry_parameters)
      @program.entry_point.style = "object" if takes_all
      # What a method prints is its logs, which the server reads from standard error.
      STDOUT.reopen(STDERR)
      @result = result_of(sent["arguments"])
    end

    def finish(error)
      @is_script ? super : finish_call(error)
    end

    # A script leaves its ID alone. A method's call leaves a whole line.
    def on_exit(status, note)
      return super unless note&.end_with?("\n")

      status.success? ? mark_end(note.chomp) : report_exit(status)
    end
  end
end
