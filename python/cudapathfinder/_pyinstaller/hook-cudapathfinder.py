"""PyInstaller runs this for an application that imports cudapathfinder."""

from typing import Any

from PyInstaller.utils.hooks import collect_submodules

from cudapathfinder._pyinstaller import extensions, own_library, wheel_files

hiddenimports = collect_submodules("cudapathfinder", lambda name: "_pyinstaller" not in name)
binaries = own_library()
datas = wheel_files()


def hook(api: Any) -> None:
    extensions.add_to(api.module_graph)
