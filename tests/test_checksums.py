"""Checksums and seals, against hashing the same bytes at once."""

import io

import numpy as np
import pytest
import xxhash

from wordwood import checksums


@pytest.mark.parametrize("size", [0, 1, 2**16, 2**16 + 1, 200_001])
def test_a_streams_checksum_starts_at_its_position(size):
    content = np.random.default_rng(0).bytes(size)
    stream = io.BytesIO(b"before" + content)
    stream.seek(len(b"before"))
    assert checksums.checksum(stream) == xxhash.xxh3_64_intdigest(content)


@pytest.mark.parametrize("size", [1000, 2**25 - 1, 2**25, 2**25 + 12_345])
def test_a_seal_is_the_same_whether_the_file_is_read_or_mapped(size, tmp_path):
    content = np.random.default_rng(0).bytes(size)
    path = tmp_path / "file.h5"
    with path.open("w+b") as stream:
        stream.write(content[:-10])
        stream.write(content[-10:])  # These are still in the stream's buffer.
        checksums.seal(stream)
    expected = xxhash.xxh3_64_hexdigest(content[checksums.SEALED_FROM :])
    assert path.read_bytes().startswith(f"wordwood xxh3 {expected}\n".encode())
    assert checksums.is_intact(path)

    damaged = tmp_path / "damaged.h5"
    damaged.write_bytes(path.read_bytes()[:-1] + bytes([content[-1] ^ 1]))
    assert not checksums.is_intact(damaged)
