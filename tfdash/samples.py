"""The sample files: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
FOLDER = next(
    folder
    for folder in (_PACKAGE / "sample_configs", _PACKAGE.parent / "sample_configs")
    if folder.is_dir()
)


def names() -> list[str]:
    return sorted(path.name for path in FOLDER.iterdir() if path.is_file())


def read(name: str) -> bytes:
    return (FOLDER / name).read_bytes()
