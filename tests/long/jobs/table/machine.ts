export const MACHINE = [{
  name: "ps on the tool's own processes",
  needs: ["ps"],
  tool: { source: 'sleep 30 & ps -e -o pid=,comm= | grep -c "^ *$! "; kill $!' },
  expect: /^1$/,
}, {
  name: "reporting CPU, memory and disk",
  needs: ["free"],
  tool: { source: "nproc; free -m; df -h .; cat /proc/loadavg" },
  expect: /Mem:.*Mounted on/,
}, {
  name: "a process pool with shared memory",
  tool: {
    language: "python",
    source: `from multiprocessing import Manager, Pool, shared_memory
def main():
    block = shared_memory.SharedMemory(create=True, size=8)
    block.buf[0] = 4
    again = shared_memory.SharedMemory(block.name)
    with Manager() as manager, Pool(2) as pool:
        numbers = manager.list([-again.buf[0]])
        result = pool.map(abs, list(numbers))
    block.unlink()
    return result`,
  },
  expect: /^\[4\]$/,
}, {
  name: "answering a program that asks at a terminal",
  tool: {
    language: "python",
    source: `import os, pty
def main():
    pid, terminal = pty.fork()
    if pid == 0: os.execvp("bash", ["bash", "-c", 'read -p "Name? " n </dev/tty; echo "Hi $n"'])
    said = os.read(terminal, 99)
    os.write(terminal, b"Ada\\n")
    while b"Hi Ada" not in said: said += os.read(terminal, 99)
    return said.decode()`,
  },
  expect: /Name\? .*Hi Ada/,
}];
