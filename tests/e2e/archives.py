"""Takes a kept build or a pack apart, and writes one: runner/workspace/side_archive_format.h."""

import ctypes
import io
import struct
import subprocess
import tarfile

NAME_FRAME = b"\x50\x2a\x4d\x18\x14\0\0\0noisegate archive 2\n"
CHECKSUM_FRAME = b"\x50\x2a\x4d\x18\x10\0\0\0"
BLOCK = 256 << 10


class Digest(ctypes.Structure):
    _fields_ = [("low", ctypes.c_uint64), ("high", ctypes.c_uint64)]


def entry(name, content=b"", kind=tarfile.REGTYPE, link=""):
    member = tarfile.TarInfo(name)
    member.size, member.type, member.linkname = len(content), kind, link
    return member, content


def read(path):
    plain = subprocess.run(["zstd", "-dc", path], capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(plain)) as tar:
        return [(m, tar.extractfile(m).read() if m.isreg() else b"") for m in tar]


def write(path, entries):
    plain = io.BytesIO()
    with tarfile.open(fileobj=plain, mode="w") as tar:
        for member, content in entries:
            tar.addfile(member, io.BytesIO(content))
    body = subprocess.run(["zstd"], input=plain.getvalue(), capture_output=True, check=True).stdout
    assert len(body) <= BLOCK
    xxh128 = ctypes.CDLL("libxxhash.so.0").XXH3_128bits
    xxh128.restype = Digest
    digest = xxh128(body, ctypes.c_size_t(len(body)))
    checksum = CHECKSUM_FRAME + struct.pack("=QQ", digest.high, digest.low)
    path.write_bytes(NAME_FRAME + body + checksum)
