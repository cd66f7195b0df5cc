"""Converts between a corpus/fuzz/NAME.seeds file and the forms that libFuzzer reads.

seeds.py zip NAME.seeds ARCHIVE     one member for each input
seeds.py pack FOLDER NAME.seeds     one line for each file
"""

import re
import sys
import zipfile
from pathlib import Path

HEADER = b"# fuzz seeds, version 1"


def escape(data: bytes) -> bytes:
    return re.sub(rb"[^ -\[\]-~]| \Z", lambda match: b"\\x%02x" % match[0][0], data)


def unescape(line: bytes) -> bytes:
    return re.sub(rb"\\x([0-9a-fA-F]{2})", lambda match: bytes([int(match[1], 16)]), line)


def write_zip(seeds: Path, archive: Path) -> None:
    header, *lines = seeds.read_bytes().splitlines()
    if header != HEADER:
        sys.exit(f"{seeds}: the first line must be '{HEADER.decode()}'")
    with zipfile.ZipFile(archive, "w") as members:
        for number, line in enumerate(lines, start=2):
            members.writestr(f"line-{number}", unescape(line))


def pack(folder: Path, seeds: Path) -> None:
    lines = sorted({escape(path.read_bytes()) for path in folder.iterdir()} - {b""})
    seeds.write_bytes(b"\n".join([HEADER, *lines, b""]))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["zip", source, target]:
            write_zip(Path(source), Path(target))
        case ["pack", source, target]:
            pack(Path(source), Path(target))
        case _:
            sys.exit(__doc__)
