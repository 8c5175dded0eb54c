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
      @finishing.syswrite(@id)
      given = parse(json)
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

    def reap(pid)
      _, status = Process.wait2(pid)
      @id = @finished.read_nonblock(256, exception: false)
      return report_exit(status) unless @id.is_a?(String) && status.exited?

      [@output, @logs].each { |stream| stream.write(@id) }
      fault = File.file?(@notes) ? File.read(@notes, encoding: "UTF-8") : "{}"
      tell(status.success? ? "result" : "error", %({"code":#{status.exitstatus},"fault":#{fault}}))
    end
  end
end
