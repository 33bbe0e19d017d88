"""Released module paths that stay importable after their files have moved."""

import sys
from collections.abc import Mapping
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


class MovedModules:
    """An importer that answers an old path with the very module that is now at the new one."""

    def __init__(self, new_paths: Mapping[str, str]) -> None:
        self.new_paths = new_paths

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self.new_paths else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(self.new_paths[module.__name__])


def keep_importable(new_paths: Mapping[str, str]) -> None:
    sys.meta_path.append(MovedModules(new_paths))
