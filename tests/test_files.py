"""Finding the temporary files that a killed process leaves."""

import pytest

from wordwood.files import partial_files, writer_of


@pytest.mark.parametrize("name", ["model.h5", "model[1].h5", "*.h5"])
def test_partial_files_take_a_name_as_it_is(name, tmp_path):
    wanted, other = tmp_path / f".{name}.123.partial", tmp_path / ".model1.h5.456.partial"
    wanted.touch()
    other.touch()
    assert list(partial_files(tmp_path, name)) == [wanted]
    assert sorted(map(writer_of, partial_files(tmp_path))) == [123, 456]
