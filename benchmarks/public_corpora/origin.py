"""Downloads a few files of a git repository at a pinned commit."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

GITHUB = "https://github.com"
# A repository on disk, unlike GitHub, sends single files only when it is told that it may.
LOCAL_UPLOAD_PACK = "git -c uploadpack.allowFilter=true -c uploadpack.allowAnySHA1InWant=true upload-pack"
GIT_SETTINGS = (
    "core.autocrlf=false",  # The files must have the same bytes on every system.
    "gc.auto=0",  # Nothing may go on working in a folder that is about to be removed.
    "maintenance.auto=false",
    "http.lowSpeedLimit=1",  # A download that stalls for two minutes fails.
    "http.lowSpeedTime=120",
)
# Git sets these for a hook, and they would point our commands at the caller's own repository.
REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


@dataclass(frozen=True)
class Origin:
    repository: str  # OWNER/NAME
    commit: str
    folder: str
    patterns: tuple[str, ...]  # The files that are needed, relative to the folder.


def download(origin: Origin, mirror: str, checkout: Path) -> Path:
    """Fetch the origin's files, without the repository's history or other files, and return their folder."""
    if not shutil.which("git"):
        raise FileNotFoundError("git is not installed")
    is_url = "://" in mirror
    base = mirror.rstrip("/") if is_url else Path(mirror).expanduser().resolve()
    address = f"{base}/{origin.repository}"
    checkout.mkdir()
    try:
        git(checkout, "init")
        git(checkout, "remote", "add", "origin", address)
        if not is_url:
            git(checkout, "config", "remote.origin.uploadpack", LOCAL_UPLOAD_PACK)
        git(checkout, "sparse-checkout", "set", "--no-cone", *(f"/{origin.folder}/{file}" for file in origin.patterns))
        git(checkout, "fetch", "--quiet", "--no-tags", "--depth=1", "--filter=blob:none", "origin", origin.commit)
        git(checkout, "checkout", "--quiet", origin.commit)
    except subprocess.CalledProcessError as error:
        reason = first_error(error.stderr) or f"exit status {error.returncode}"
        raise OSError(f"git could not fetch commit {origin.commit[:7]} of {address}: {reason}") from error
    folder = checkout / origin.folder
    if absent := [pattern for pattern in origin.patterns if not any(folder.glob(pattern))]:
        raise FileNotFoundError(f"{address} has no {', '.join(absent)} in {origin.folder}")
    return folder


def git(checkout: Path, *arguments: str) -> None:
    environment = {name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES}
    # GitHub answers a request for a deleted repository by asking for a password.
    environment |= {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
    settings = [part for setting in GIT_SETTINGS for part in ("-c", setting)]
    command = ["git", *settings, *arguments]
    subprocess.run(command, cwd=checkout, env=environment, check=True, capture_output=True, errors="replace")


def first_error(messages: str) -> str:
    """Git names the cause first, and then its consequences."""
    errors = [line.partition(": ")[2] for line in messages.splitlines() if line.startswith(("fatal: ", "error: "))]
    return errors[0] if errors else messages.strip()
