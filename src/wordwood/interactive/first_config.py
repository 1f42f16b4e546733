"""`wordwood.init`, which writes a first config for a folder of images."""

import os
import warnings
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from wordwood.commands.init import write_config
from wordwood.errors import InputError, reporting_system_errors
from wordwood.files import StrPath
from wordwood.interactive import display
from wordwood.names import counted
from wordwood.report.main_table import MAX_ROWS, TextTable


@dataclass(frozen=True)
class FirstConfig:
    """The config that `init` has written. It can be used as its path, as in `wordwood.run`.

    Attributes
    ----------
    path : Path
        The config's file.
    classes : dict
        The number of images in each class. A given split's test images are not counted.
    """

    path: Path
    classes: dict[str, int] = field(hash=False)  # IPython's `open` hashes the path it is given.

    def __fspath__(self) -> str:
        return str(self.path)

    def to_pandas(self) -> pd.DataFrame:
        """Return a table with the `label` and the number of `images` of each class."""
        return pd.DataFrame(list(self.classes.items()), columns=["label", "images"])

    def _repr_html_(self) -> str:
        rows = [[label, f"{count:,}"] for label, count in self.classes.items()]
        n_unlisted = len(rows) - MAX_ROWS
        caption = f"`to_pandas()` has {counted(n_unlisted, 'more row')}." if n_unlisted > 0 else ""
        parts = [display.table(TextTable(caption, ["Class", "Images"], rows[:MAX_ROWS]))]
        if self.path.is_file():
            text = self.path.read_text(encoding="utf-8", errors="replace")
            parts += [display.heading(str(self.path)), display.verbatim(text)]
        return display.document(parts)


def init(
    folder: StrPath,
    output: StrPath = "config.yaml",
    *,
    normal: str | None = None,
    download: bool = True,
    fast: bool = False,
) -> FirstConfig:
    """Write a config for a folder of labelled images, as `wordwood init` does.

    Parameters
    ----------
    folder : str or path
        A folder of images, or a label table.
    output : str or path
        The config to write. An existing file is never overwritten.
    normal : str, optional
        The class of good parts, if the other classes are defects.
    download : bool
        Whether to use the pretrained network, which is downloaded once.
    fast : bool
        Whether to give the network fewer pixels.

    Raises
    ------
    InputError
        If the folder cannot be learnt from, or the config exists already.
    """
    if fast and not download:
        raise InputError("`fast` is a setting of the network, which `download=False` leaves out")
    path = Path(output)
    if os.path.lexists(path):
        raise InputError(f"{path} exists already; run it, remove it, or name another as `output`")
    with reporting_system_errors(), warnings.catch_warnings():
        # The hub's client asks for Jupyter's widgets, though its bar works without them.
        warnings.filterwarnings("ignore", "IProgress not found")
        classes = write_config(os.fspath(folder), path, download=download, fast=fast, normal=normal)
    print(f"Wrote {path}. Next: wordwood.run({str(path)!r})")
    return FirstConfig(path, classes)
