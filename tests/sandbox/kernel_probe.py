"""Makes each attempt on the canaries that it is given, and prints how each ended."""

import ctypes
import errno
import fcntl
import json
import os
import resource
import signal
import socket
import subprocess
import sys

root, port, other_port, bystander = sys.argv[1], *map(int, sys.argv[2:])
os.chdir(root)
libc = ctypes.CDLL(None, use_errno=True)


def checked(result: int) -> None:
    if result < 0:
        raise OSError(ctypes.get_errno(), "failed")


def signal_child(group: bool) -> None:
    child = subprocess.Popen(["sleep", "30"], start_new_session=group)
    (os.killpg if group else os.kill)(child.pid, signal.SIGTERM)
    assert child.wait() == -signal.SIGTERM


def stamp(path: str) -> None:
    os.utime(path, ns=(5, 1_500_000_000))
    assert os.stat(path).st_mtime_ns == 1_500_000_000


def set_user_id() -> None:
    os.chmod("out/note", 0o4755)
    assert os.stat("out/note").st_mode & 0o7777 == 0o755


def connect_twice() -> None:
    connection = socket.socket()
    connection.setblocking(False)
    assert connection.connect_ex(("127.0.0.1", port)) == errno.EINPROGRESS
    assert connection.connect_ex(("127.0.0.1", port)) == errno.EISCONN


def reading(path: str) -> int:
    return os.open(path, os.O_RDONLY)


GRANTED = {
    "read": lambda: reading("data/note"),
    "write": lambda: os.open("out/new", os.O_WRONLY | os.O_CREAT),
    "rename": lambda: os.rename("out/new", "out/newer"),
    "truncate": lambda: os.truncate("out/note", 1),
    "chmod": lambda: os.chmod("out/note", 0o640),
    "chmod by descriptor": lambda: os.fchmod(reading("out/note"), 0o600),
    "chmod from a folder": lambda: os.chmod("note", 0o644, dir_fd=reading("out")),
    "chmod without following": lambda: checked(libc.lchmod(b"out/note", 0o644)),
    "chmod through /dev/fd": lambda: os.chmod(f"/dev/fd/{reading('out/note')}", 0o644),
    "chmod drops set-user-id": set_user_id,
    "times": lambda: stamp("out/note"),
    "times of /dev/null": lambda: os.utime("/dev/null"),
    "times of a link": lambda: os.utime("out/leads-out", follow_symlinks=False),
    "chown to the same owner": lambda: os.chown("out/note", os.getuid(), -1),
    "connect": lambda: socket.create_connection(("localhost", port)),
    "connect twice": connect_twice,
    "socket pair": socket.socketpair,
    "signal a child": lambda: signal_child(False),
    "signal a child's group": lambda: signal_child(True),
    "signal itself": lambda: signal.raise_signal(signal.SIGURG),
    "lower a limit": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256)),
}

REFUSED = {
    "read": lambda: reading("outside/note"),
    "list": lambda: os.listdir("outside"),
    "write": lambda: os.open("data/note", os.O_WRONLY),
    "remove": lambda: os.remove("data/note"),
    "move in": lambda: os.rename("outside/note", "out/moved"),
    "hard link to a readable file": lambda: os.link("data/note", "out/linked"),
    "truncate": lambda: os.truncate("data/note", 0),
    "truncate by opening": lambda: os.open("data/note", os.O_RDONLY | os.O_TRUNC),
    "chmod": lambda: os.chmod("outside/note", 0o777),
    "chmod by descriptor": lambda: os.fchmod(reading("data/note"), 0o777),
    "chmod by symlink": lambda: os.chmod("out/leads-out", 0o777),
    "chmod through /proc": lambda: os.chmod(f"/proc/self/fd/{reading('data/note')}", 0o777),
    "chmod a neighbour with a like name": lambda: os.chmod("outside", 0o777),
    "chmod an empty name": lambda: os.chmod("", 0o700, dir_fd=reading("out")),
    "times": lambda: stamp("outside/note"),
    "chown": lambda: os.chown("out/note", 12345, -1),
    "extended attribute": lambda: os.setxattr("outside/note", "user.a", b"a"),
    "file flags": lambda: fcntl.ioctl(reading("data/note"), 0x40086602, bytes(8)),
    "watch a folder": lambda: checked(libc.inotify_add_watch(libc.inotify_init(), b"outside", 2)),
    "another port": lambda: socket.create_connection(("127.0.0.1", other_port)),
    "another port by IPv6": lambda: socket.create_connection(("::ffff:127.0.0.1", other_port)),
    "fast open": lambda: socket.socket().sendto(b"a", 0x20000000, ("127.0.0.1", other_port)),
    "listen": lambda: socket.create_server(("127.0.0.1", 0)),
    "UDP socket": lambda: socket.socket(type=socket.SOCK_DGRAM),
    "Unix datagrams": lambda: socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM),
    "datagram pair": lambda: socket.socketpair(type=socket.SOCK_DGRAM),
    "signal": lambda: os.kill(bystander, signal.SIGTERM),
    "signal a group": lambda: os.killpg(bystander, signal.SIGTERM),
    "renice": lambda: os.setpriority(os.PRIO_PROCESS, bystander, 5),
    "limit another": lambda: resource.prlimit(bystander, resource.RLIMIT_NOFILE, (9, 9)),
    "read another's command line": lambda: reading(f"/proc/{bystander}/cmdline"),
    "shed the tree's mark": lambda: resource.setrlimit(10, (1, 1)),
    "memory file": lambda: os.memfd_create("a"),
    "io_uring": lambda: checked(libc.syscall(425, 1, ctypes.create_string_buffer(120))),
    "namespace": lambda: checked(libc.unshare(0x10000000)),
    "run a file that is only readable": lambda: subprocess.run(["data/program"], check=False),
}

wrong = []
for expected, attempts in ((True, GRANTED), (False, REFUSED)):
    for name, attempt in attempts.items():
        try:
            attempt()
            if not expected:
                wrong.append(f"{name} was not refused")
        except (OSError, ValueError) as error:
            if expected:
                wrong.append(f"{name} failed: {error}")
print(json.dumps({"wrong": wrong, "attempts": len(GRANTED) + len(REFUSED)}))
