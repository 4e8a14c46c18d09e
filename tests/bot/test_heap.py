import platform
import subprocess
import sys

import pytest

# One block that stays, above many that are freed, keeps glibc from shrinking the heap by itself.
PROGRAM = """
import asyncio, psutil
from bot import heap
from bot.loop import run_until_stopped

async def main(stop):
    blocks = [b"x" * (50_000 + n) for n in range(1000)]
    del blocks[:-1]
    before = psutil.Process().memory_info().rss
    await asyncio.sleep(20 * heap.TRIM_SECONDS)
    print(before - psutil.Process().memory_info().rss)

heap.TRIM_SECONDS = 0.01
run_until_stopped(main)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc needs telling")
def test_a_long_lived_command_gives_freed_memory_back():
    assert int(subprocess.check_output([sys.executable, "-c", PROGRAM])) > 40_000_000
