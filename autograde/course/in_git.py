"""Let a course be kept in git without its secret, its marks or students' work."""

from autograde.common.files import write_whole
from autograde.course.folder import PRIVATE, Course
from autograde.course.settings import CONFIG

HEADING = "# textcat: git takes only what is listed here, as exports and downloads may lie about."


def keep_private_files_out_of_git(course: Course) -> None:
    """Add our rules to the course's .gitignore. They come first, so that a person's own hold."""
    path = course.root / ".gitignore"
    theirs = path.read_bytes() if path.exists() else b""
    if HEADING.encode() in theirs:
        return
    source = course.directory.source_directory.strip("/").partition("/")[0]
    kept = [".gitignore", CONFIG, "README*", "LICENSE*", f"{source}/", f"{course.exercises.name}/"]
    lines = [
        HEADING,
        "# The lessons hold their solutions, so keep the repository private. To add: !/slides/",
        "/*",
        *(f"!/{name}" for name in kept),
        f"!/{PRIVATE}/",
        f"/{PRIVATE}/*",
        f"!/{PRIVATE}/course.json",
        f"!/{PRIVATE}/{course.shipped_copies.name}/",
        ".ipynb_checkpoints/",
        "__pycache__/",
    ]
    write_whole(path, "".join(f"{line}\n" for line in lines).encode() + theirs)
