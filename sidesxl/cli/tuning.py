"""Settings for a process that runs one command and ends."""

import atexit
import gc
import os


def tune_process() -> None:
    """Make this process quicker, by fewer idle threads and less garbage collection."""
    # Our matrices are small, and idle BLAS threads would spin on the cores that read the files.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports, pages and sheets make millions of lasting objects, which each pass would scan.
    gc.set_threshold(200_000, 20, 20)
    atexit.register(gc.freeze)
