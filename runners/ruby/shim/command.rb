# frozen_string_literal: true

module Toolkiln
  # Runs a command-line program. The child ends as under `ruby`, and the parent replies for it.
  class CommandWorker < Worker
    def initialize(program, settings)
      super
      @path = settings["path"]
      @logs = STDERR.dup
      @logs.sync = true
      @notes = "#{ENV.fetch('TMPDIR')}/.toolkiln-fault"
    end

    private

    def take_calls
      @pid = Process.pid
      @channel.tell("ready", "-", @pid)
      _, @id, json = @channel.await("call")
      run_command(parse(json))
    end

    def run_command(given)
      @finishing.syswrite(@id)
      $PROGRAM_NAME = @path
      ARGV.replace(given["args"])
      feed(given["stdin"]) unless given["stdin"].empty?
      @program.run_as_main
    end

    def feed(text)
      path = "#{ENV.fetch('TMPDIR')}/.stdin"
      File.binwrite(path, text)
      STDIN.reopen(path)
    end

    # Leaves an uncaught error for the parent to report, so that Ruby need not print it.
    def finish(error)
      return if error.nil? || error.is_a?(SystemExit) || error.is_a?(SignalException)

      File.write(@notes, Fault.new(error, @program).json)
      STDERR.reopen(File::NULL) unless STDERR.closed?
    end

    def mark_end(id)
      [@output, @logs].each { |stream| stream.write(id) }
    end

    def on_exit(status, note)
      return report_exit(status) unless note && status.exited?

      mark_end(@id = note)
      fault = File.file?(@notes) ? File.read(@notes, encoding: "UTF-8") : "{}"
      tell(status.success? ? "result" : "error", %({"code":#{status.exitstatus},"fault":#{fault}}))
    end
  end
end
