"""Small wheels, for a folder that an installer takes for its index."""

import zipfile


def write_wheel(folder, name, version, files, requires=()):
    stem = f"{name.replace('-', '_')}-{version}"
    headers = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {r}" for r in requires)]
    files = {
        **files,
        f"{stem}.dist-info/METADATA": "\n".join(["Metadata-Version: 2.1", *headers, ""]).encode(),
        f"{stem}.dist-info/WHEEL": b"Wheel-Version: 1.0\nRoot-Is-Purelib: false\n",
    }
    record = "".join(f"{path},,{len(data)}\n" for path, data in files.items())
    with zipfile.ZipFile(folder / f"{stem}-py3-none-any.whl", "w") as archive:
        for path, data in {**files, f"{stem}.dist-info/RECORD": record}.items():
            archive.writestr(path, data)
