"""Categorical columns of data frames and arrays, as the numbers that trees test."""

from typing import Any

import numpy as np
import pandas as pd

from wordwood.names import plain_number

Categories = dict[int, list[str]]  # the names in each categorical column


def find_categories(X: Any) -> Categories:
    """Columns of pandas' categorical and string types, and `object` columns of words."""
    if isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind in "OU":
        X = pd.DataFrame(X, dtype=object)
    return {
        index: sorted(map(str, column.dropna().unique()))
        for index, (_, column) in enumerate(X.items() if isinstance(X, pd.DataFrame) else [])
        if isinstance(column.dtype, pd.CategoricalDtype | pd.StringDtype) or _holds_words(column)
    }


def numbered(X: Any, categories: Categories) -> Any:
    """With numbers for its categories. Unknown and missing ones share the last."""
    framed = isinstance(X, pd.DataFrame)
    if not categories or not (framed or np.ndim(values := np.asarray(X, object)) == 2):
        return X
    frame = X.copy() if framed else pd.DataFrame(values, dtype=object)
    for index, names in categories.items():
        if index < frame.shape[1]:
            column = frame.iloc[:, index].astype(object)
            if framed or not _holds_codes(column, names):
                frame.isetitem(index, _codes(column, names))
    return frame if framed else frame.to_numpy()


def _codes(column: pd.Series, names: list[str]) -> np.ndarray:
    code = {plain_number(name): n for n, name in enumerate(names)}
    code |= {name: n for n, name in enumerate(names)}
    which, distinct = pd.factorize(column)
    found = [
        code.get(text, code.get(plain_number(text), len(names))) for text in map(str, distinct)
    ]
    return np.array([*found, len(names)])[which]


def _holds_words(column: pd.Series) -> bool:
    """A column of numbers with a stray word is a fault, not categories."""
    if column.dtype != object or pd.api.types.infer_dtype(column) != "string":
        return False
    return bool(pd.to_numeric(column.dropna(), errors="coerce").notna().mean() < 0.5)


def _holds_codes(column: pd.Series, names: list[str]) -> bool:
    """Numbers in place of words are their codes, as `wordwood export --features` writes them."""
    numbers = pd.api.types.infer_dtype(column) in ("integer", "floating")
    return numbers and bool(pd.to_numeric(pd.Series(names), errors="coerce").isna().all())
