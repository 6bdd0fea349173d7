"""Which files hold a user's texts, and what to say when they name the wrong file or folder."""

import os
import zipfile
from collections import defaultdict
from pathlib import Path

from textcat_utils.message import Message

MAX_MEGABYTES = 500
LITTER = (".", "__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")
SPLITS = {"train", "training", "test", "testing", "dev", "val", "valid", "validation"}
TABLES = (".csv", ".tsv")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")
DOCUMENTS = (".docx", ".doc", ".odt", ".rtf", ".pages", ".pdf", ".pptx")
ARCHIVES = (".zip", ".gz", ".tgz", ".tar", ".bz2", ".xz", ".7z", ".rar")
OTHER_DATA = (".parquet", ".feather", ".pkl", ".pickle", ".sqlite", ".db")
NO_TEXTS = (".png", ".jpg", ".jpeg", ".gif", ".ipynb")


def note(headline: str, advice: str) -> None:
    """Tell the user of something that may be meant, and so is no error."""
    Message("waiting", headline, [advice]).show()


def read_text(path: Path, encoding: str) -> str:
    """Read a text file, or raise a ValueError that says what else it is."""
    refuse_other_formats(path)
    if path.stat().st_size > MAX_MEGABYTES * 2**20:
        raise ValueError(f"{path} is larger than the limit of {MAX_MEGABYTES} MB: use a sample.")
    try:
        return path.read_text(encoding)
    except UnicodeError as error:
        raise ValueError(
            f"{path} is not {encoding.removesuffix('-sig')} text: save it as UTF-8, or give "
            'load_corpus its encoding, such as encoding="cp1252" or "utf-16".'
        ) from error
    except LookupError as error:
        raise ValueError(f'There is no encoding "{encoding}": try "utf-8" or "cp1252".') from error


def refuse_other_formats(path: Path) -> None:
    suffix = path.suffix.lower()
    if suffix in WORKBOOKS:
        problem = 'is a workbook: save its sheet as "CSV UTF-8", and give that file'
    elif suffix in DOCUMENTS:
        problem = "is a formatted document: save it as plain text, or move it out of the corpus"
    elif suffix in ARCHIVES:
        problem = "is an archive: unpack it, and give the table or folder that comes out"
    elif suffix in OTHER_DATA:
        problem = "is not a CSV or TSV file: read it with pandas, and write it out with `to_csv`"
    elif suffix in NO_TEXTS:
        problem = "is not a text: give a table or a folder that holds only your texts"
    elif zipfile.is_zipfile(path):
        problem = 'is a workbook or a zip under another name: save it as "CSV UTF-8", or unpack it'
    else:
        return
    raise ValueError(f"{path} {problem}.")


def labelled_files(root: Path) -> list[tuple[Path, str]]:
    """Each file in a sub-folder of `root`, with that sub-folder's name."""
    classes: dict[str, list[Path]] = defaultdict(list)
    loose: list[Path] = []
    # One at a time, as `rglob` would not look inside a class's folder that is a link.
    for file in sorted(each for top in root.iterdir() for each in [top, *top.rglob("*")]):
        parts = file.relative_to(root).parts
        if file.is_file() and not any(part.startswith(LITTER) for part in parts):
            (classes[parts[0]] if len(parts) > 1 else loose).append(file)
    # A table beside the classes' folders is only their index. Anywhere else it is the corpus.
    suspects = [file for files in classes.values() for file in files] + loose * (len(classes) < 2)
    if table := next((file for file in suspects if file.suffix.lower() in TABLES), None):
        raise ValueError(f"{root} is a folder with a table in it: give the file, as in {table}.")
    if loose and not classes:
        refuse_other_formats(loose[0])
        raise ValueError(
            f"{root} has files but no sub-folders: give the folder that has a sub-folder for each "
            "class, which may be the one above it."
        )
    _check_level(root, classes)
    if loose:
        names = ", ".join(file.name for file in loose[:3]) + ", …" * (len(loose) > 3)
        note(
            f"Files outside the classes' folders are left out: {names}.",
            "If one is a text of the corpus, move it into the folder of its class.",
        )
    return [(file, label) for label, files in classes.items() for file in files]


def _check_level(root: Path, classes: dict[str, list[Path]]) -> None:
    deeper = [found for files in classes.values() if (found := _folder_of_classes(files))]
    if not deeper:
        return
    if len(classes) == 1 or len(deeper) < len(classes) or SPLITS & set(map(str.lower, classes)):
        raise ValueError(
            f"{root} looks too high, as {deeper[0].name} has folders of its own: give the folder "
            f"whose sub-folders are the classes, as in {deeper[0]}."
        )
    # Every class may simply be filed by year, say.
    note(
        f"The labels are the top folders' names: {', '.join(list(classes)[:5])}.",
        f"If the classes are the folders inside those, give one of them, as in `{deeper[0]}`.",
    )


def _folder_of_classes(files: list[Path]) -> Path | None:
    """Where these files part ways, if most of them go on into two or more sub-folders."""
    fork = Path(os.path.commonpath([file.parent for file in files]))
    below = [file.relative_to(fork).parts[0] for file in files if file.parent != fork]
    return fork if len(set(below)) > 1 and 2 * len(below) > len(files) else None
