import gc


def collect_garbage_rarely() -> None:
    """By default Python searches all objects for cycles again and again while a table is built.

    That takes a third of a large job's time, and makes it grow faster than its input.
    """
    gc.set_threshold(50_000)
