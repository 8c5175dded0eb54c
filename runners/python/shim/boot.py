"""The only part on the command line. It reads the other modules, and compiles each when used."""

import sys

SPEC: type = type(sys.__spec__)


class Modules:
    def __init__(self, parts: "list[str]") -> None:
        self.sources = dict(zip(parts[::2], parts[1::2]))

    def find_spec(self, name: str, *_: object) -> object:
        if name not in self.sources:
            return None
        return SPEC(name, self, is_package=name == "_toolkiln")

    def create_module(self, spec: object) -> None:
        pass

    def exec_module(self, module: object) -> None:
        name = vars(module)["__name__"]
        exec(compile(self.sources[name], f"<{name}>", "exec"), vars(module))


def boot(entry: str, descriptor: str) -> None:
    with open(int(descriptor), "rb", closefd=False) as stream:
        parts = stream.read(int(stream.readline())).decode().split("\0")
        request = stream.readline().decode()
    vars(sys)["meta_path"].insert(0, Modules(parts))
    __import__(f"_toolkiln.{entry}", fromlist=["main"]).main(request)


boot(*sys.argv[1:])
