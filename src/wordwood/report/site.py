"""Writes the browser's files. Files that are up to date stay, and unused ones are deleted."""

import json
import os
import posixpath
import shutil
from collections.abc import Callable
from importlib import resources
from pathlib import Path
from typing import Any

from wordwood.cache import cached
from wordwood.files import atomic
from wordwood.store import State

# Lists the files of a cached folder. It is written last, so a folder that has it is complete.
MANIFEST = "made.h5"


class Site:
    """One build of the browser, which keeps track of the files that it uses.

    Every path that its methods take is relative to `reports`.

    Parameters
    ----------
    reports : Path
        The folder that holds index.html.
    folder : str
        The folder in `reports` that belongs to the browser. Only its files are ever deleted.
    code_version : str
        A text that changes whenever the browser's code or templates do.
    """

    def __init__(self, reports: Path, folder: str, code_version: str) -> None:
        self.reports = reports
        self.folder = folder
        self.code_version = code_version
        self._used: set[str] = set()  # Text is much quicker than `Path` for thousands of files.

    def reuse(self, path: str) -> bool:
        """Keep the file of an earlier build, and tell whether there is one.

        This is for files that are named by what they are made from, and so are never stale.
        """
        exists = self._exists(path)
        if exists:
            self._used.add(path)
        return exists

    def _exists(self, path: str) -> bool:
        return os.path.exists(f"{self.reports}/{path}")

    def write(self, path: str, content: str | bytes) -> None:
        """Write a file, unless it has this content already."""
        data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
        if self.reuse(path) and (self.reports / path).read_bytes() == data:
            return
        with atomic(self.reports / path) as partial:
            partial.write_bytes(data)
        self._used.add(path)

    def write_static_files(self) -> None:
        """Copy the style sheet and the scripts that all pages share."""
        for file in (resources.files("wordwood.report") / "static").iterdir():
            self.write(f"{self.folder}/static/{file.name}", file.read_bytes())

    def write_script(self, path: str, variable: str, value: Any) -> None:
        """Write data as a script that sets a global variable.

        A page that was opened from a file may load a script, but it may not fetch JSON.
        """
        text = json.dumps(value, separators=(",", ":"), allow_nan=False)
        self.write(path, f"window.{variable} = {text};\n")

    def cached_folder(self, folder: str, key: Any, fill: Callable[[], Any]) -> Any:
        """Call `fill` to write a folder, unless the folder is complete and was filled for `key`.

        Return what `fill` returned, now or in an earlier build. That value goes through JSON.
        """
        manifest_path = f"{folder}/{MANIFEST}"

        def fill_and_list() -> State:
            result = fill()
            files = [path for path in self._used if path.startswith(f"{folder}/")]
            return {"result": json.dumps(result), "files": json.dumps(files)}

        def is_complete(manifest: State) -> bool:
            return all(map(self._exists, json.loads(manifest["files"])))

        full_key = self.code_version, key
        manifest = cached(self.reports / manifest_path, full_key, fill_and_list, is_complete)
        self._used.update([manifest_path, *json.loads(manifest["files"])])
        return json.loads(manifest["result"])

    def delete_unused(self) -> None:
        """Delete everything in the browser's folder that this build has not used."""
        used_folders = set()
        for folder in {posixpath.dirname(path) for path in self._used}:
            used_folders.update([folder, *map(str, Path(folder).parents)])

        folders_to_visit = [self.folder]
        while folders_to_visit:
            folder = folders_to_visit.pop()
            for name in os.listdir(self.reports / folder):
                path = f"{folder}/{name}"
                if path in used_folders:
                    folders_to_visit.append(path)
                elif path not in self._used:
                    _delete(self.reports / path)


def _delete(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()
