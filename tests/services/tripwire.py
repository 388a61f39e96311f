"""Run the command line, and do something to it just before the nth call of one step: `STEP N ACTION ARGUMENTS...`."""

import os
import signal
import sys
import time
from importlib import import_module
from itertools import count
from pathlib import Path

from samestory.cli import main

STEPS = {
    "describing": ("samestory.decide.engine", "Engine", "describe"),
    "before-redis": ("samestory.detector", "Detector", "decide"),
    "before-sync": ("samestory.store.redis", "RedisStore", "sync"),
    "between-commits": ("kafka", "KafkaProducer", "begin_transaction"),
    "in-transaction": ("kafka", "KafkaProducer", "commit_transaction"),
    "after-kafka": ("samestory.consumer.monitor", "Monitor", "count"),
    "after-correction": ("samestory.store.redis_journal", "RedisJournal", "announced"),
}


def trip(action):
    """`kill`, `freeze`, or `hold`: the last waits, with the other threads running, while the file `tripped` exists."""
    flag = Path("tripped")
    flag.touch()
    if action != "hold":
        os.kill(os.getpid(), signal.SIGKILL if action == "kill" else signal.SIGSTOP)
    while action == "hold" and flag.exists():
        time.sleep(0.02)


if __name__ == "__main__":
    step, nth, action = sys.argv[1:4]
    del sys.argv[1:4]
    module, owner, method = STEPS[step]
    owner = getattr(import_module(module), owner)
    original, calls = getattr(owner, method), count(1)

    def wired(*arguments):
        if action == "poison" and "id='poison'" in repr(arguments):
            raise ZeroDivisionError
        if next(calls) == int(nth):
            trip(action)
        return original(*arguments)

    setattr(owner, method, wired)
    main()
