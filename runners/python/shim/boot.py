"""The only part on the command line. It reads the other modules, as source or as bytecode."""

import marshal
import sys

SPEC: type = type(sys.__spec__)


class Modules:
    def __init__(self, bundle: str) -> None:
        if bundle.startswith("_toolkiln"):
            parts = bundle.split("\0")
            self.texts = dict(zip(parts[::2], parts[1::2]))
        else:
            self.texts = marshal.loads(bundle.encode("latin-1"))

    def find_spec(self, name: str, *_: object) -> object:
        return SPEC(name, self, is_package=name == "_toolkiln") if name in self.texts else None

    def create_module(self, spec: object) -> None:
        pass

    def exec_module(self, module: object) -> None:
        name = vars(module)["__name__"]
        text = self.texts[name]
        code = compile(text, f"<{name}>", "exec") if isinstance(text, str) else marshal.loads(text)
        exec(code, vars(module))


def boot(entry: str, descriptor: str) -> None:
    with open(int(descriptor), "rb", closefd=False) as stream:
        vars(sys)["meta_path"].insert(0, Modules(stream.read(int(stream.readline())).decode()))
        request = stream.readline().decode()
    __import__(f"_toolkiln.{entry}", fromlist=["main"]).main(request)


boot(*sys.argv[1:])
