"""Compression of what is stored."""

import threading

import zstandard

_compressors = threading.local()


def compress(data: bytes) -> bytes:
    """A compressor costs more to make than a decision does to compress, and no two threads may share one."""
    if not hasattr(_compressors, "own"):
        _compressors.own = zstandard.ZstdCompressor(level=1)
    # The result holds on to the room that incompressible data would have needed.
    return bytes(memoryview(_compressors.own.compress(data)))


def decompress(data: bytes) -> bytes:
    return zstandard.decompress(data)
