"""Starts one of the runner's Python modules. Only this file is on the command line.

The others are in no file that Python could import. They arrive on a descriptor as a bundle of
source or of bytecode, after a line with its length and before a line with the request.
"""

import marshal
import sys
from importlib.machinery import ModuleSpec


class BundleImporter:
    def __init__(self, bundle: str) -> None:
        if bundle.startswith("_toolkiln"):
            parts = bundle.split("\0")
            self.modules = dict(zip(parts[::2], parts[1::2], strict=True))
        else:
            self.modules = marshal.loads(bundle.encode("latin-1"))
        self.packages = {name.rpartition(".")[0] for name in self.modules}

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in self.modules:
            return None
        return ModuleSpec(name, self, is_package=name in self.packages)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        pass

    def exec_module(self, module: object) -> None:
        name = vars(module)["__name__"]
        text = self.modules[name]
        code = compile(text, f"<{name}>", "exec") if isinstance(text, str) else marshal.loads(text)
        exec(code, vars(module))


def boot(module: str, descriptor: str) -> None:
    with open(int(descriptor), "rb", closefd=int(descriptor) > 3) as stream:
        bundle = stream.read(int(stream.readline()))
        request = stream.readline().decode()
    sys.meta_path.insert(0, BundleImporter(bundle.decode()))
    __import__(f"_toolkiln.{module}", fromlist=["main"]).main(request, bundle)


boot(*sys.argv[1:])
