"""Tries what a tool may and may not do with sockets, /proc, shared memory and terminals."""

import fcntl
import json
import os
import pty
import socket
import sys
import termios

project, other_port, bystander, terminal, shared = sys.argv[1:]
scratch = os.environ["TMPDIR"]


def talk(server, address, family=socket.AF_INET):
    client = socket.socket(family)
    client.connect(address)
    client.send(b"!")
    assert server.accept()[0].recv(1) == b"!"


def serve(host, via, family=socket.AF_INET):
    server = socket.create_server((host, 0), family=family)
    assert server.getsockname()[0] == "127.0.0.1"
    talk(server, (via, server.getsockname()[1]))


def serve_unix(path):
    server = socket.socket(socket.AF_UNIX)
    server.bind(path)
    server.listen()
    talk(server, path, socket.AF_UNIX)
    talk(server, server.getsockname(), socket.AF_UNIX)


def connect_unix(path):
    socket.socket(socket.AF_UNIX).connect(path)


def connect_through_link():
    os.symlink(f"{project}/out/other.sock", f"{scratch}/link")
    connect_unix(f"{scratch}/link")


def use_terminal():
    master, slave = pty.openpty()
    termios.tcsetwinsize(slave, (24, 80))
    os.write(os.open(os.ttyname(slave), os.O_WRONLY), b"!")
    assert os.read(master, 1) == b"!"


def share_memory():
    with open(shared, "w") as file:
        file.write("own")
    assert read(shared) == "own"
    os.unlink(shared)


def read(path):
    with open(path) as file:
        return file.read()


def list_processes():
    assert [name for name in os.listdir("/proc") if name.isdigit()] == [str(os.getpid())]


def nested():
    os.mkdir(f"{scratch}/deep")
    return f"{scratch}/deep/own.sock"


REFUSED = {
    "another local port": lambda: socket.create_connection(("127.0.0.1", int(other_port))),
    "that port by another name": lambda: socket.create_connection(("0.0.0.0", int(other_port))),
    "listening with no address": lambda: socket.socket().listen(),
    "a privileged port": lambda: socket.create_server(("127.0.0.1", 1023)),
    "another's Unix socket": lambda: connect_unix(f"{project}/out/other.sock"),
    "that socket through a link": connect_through_link,
    "a socket outside the scopes": lambda: serve_unix(f"{project}/own.sock"),
    "another's command line": lambda: read(f"/proc/{bystander}/cmdline"),
    "another's status": lambda: read(f"/proc/self/../{bystander}/status"),
    "another's threads": lambda: os.listdir(f"/proc/{bystander}/task"),
    "the machine's connections": lambda: read("/proc/self/net/tcp"),
    "a file through its own root": lambda: read(f"/proc/self/root{project}/note"),
    "writing to /proc": lambda: os.open("/proc/self/oom_score_adj", os.O_WRONLY),
    "another's shared memory": lambda: read(shared),
    "listing shared memory": lambda: os.listdir("/dev/shm"),
    "another's terminal": lambda: os.open(terminal, os.O_RDWR),
    "the server's terminal": lambda: os.open("/dev/tty", os.O_RDWR),
    "typing into a terminal": lambda: fcntl.ioctl(pty.openpty()[1], termios.TIOCSTI, b"x"),
}

ALLOWED = {
    "the loopback": lambda: serve("127.0.0.1", "127.0.0.1"),
    "every interface, which becomes the loopback": lambda: serve("0.0.0.0", "localhost"),
    "its own Unix socket": lambda: serve_unix(f"{scratch}/own.sock"),
    "one in a folder": lambda: serve_unix(nested()),
    "an abstract one": lambda: serve_unix("\0own"),
    "a granted Unix socket": lambda: connect_unix(f"{project}/granted.sock"),
    "its own status": lambda: read("/proc/self/status") and read("/proc/thread-self/stat"),
    "its own processes": list_processes,
    "facts about the machine": lambda: read("/proc/uptime") and read("/proc/self/cgroup"),
    "shared memory": share_memory,
    "a terminal": use_terminal,
}

wrong = []
for name, attempt in [*REFUSED.items(), *ALLOWED.items()]:
    try:
        attempt()
        wrong += [f"{name}: allowed"] if name in REFUSED else []
    except (OSError, AssertionError) as error:
        wrong += [f"{name}: {error!r}"] if name in ALLOWED else []
print(json.dumps(wrong))
