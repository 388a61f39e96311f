"""`make services` and `make services-stop`: both servers on their usual ports, with their data in .services/."""

import argparse
import os
import signal
import subprocess
import sys
import time

from services.installing import HOME, ServiceError
from services.servers import HOST, Kafka, Redis, Server


def _running(server: Server) -> int | None:
    """The recorded process, unless it has ended or its id has gone to another."""
    record = server.folder / "pid"
    if not record.exists():
        return None
    pid, _, started = record.read_text().partition(" ")
    return int(pid) if started and _started(int(pid)) == started else None


def _started(pid: int) -> str:
    listing = subprocess.run(["ps", "-o", "stat=,lstart=", "-p", str(pid)], capture_output=True, text=True).stdout
    state, _, started = listing.strip().partition(" ")
    return "" if state.startswith("Z") else started.strip()


def start(server: Server) -> None:
    if not _running(server) and (process := server.start(detached=True).process):
        (server.folder / "pid").write_text(f"{process.pid} {_started(process.pid)}")
    print(f"{server.name} is listening on {HOST}:{server.port}")


def stop(server: Server) -> None:
    if pid := _running(server):
        os.kill(pid, signal.SIGTERM)
        deadline = time.monotonic() + 30
        while _running(server):
            if time.monotonic() > deadline:
                os.kill(pid, signal.SIGKILL)
            time.sleep(0.2)
    print(f"{server.name} is stopped")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["start", "stop"])
    action = start if parser.parse_args().action == "start" else stop
    try:
        action(Redis(HOME, 6379))
        action(Kafka(HOME, 9092))
    except ServiceError as error:
        sys.exit(str(error))
