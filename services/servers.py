"""The two servers. Each keeps its data and its log in a folder, and can be killed and started again on them."""

import base64
import signal
import socket
import subprocess
import time
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from services import installing
from services.installing import ServiceError

HOST = "127.0.0.1"
_START_SECONDS = 120


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


class Server:
    name: str
    ready_line: str

    def __init__(self, folder: Path, port: int | None) -> None:
        self.folder = folder.resolve() / self.name
        self.port = port or free_port()
        self.process: subprocess.Popen[bytes] | None = None

    def command(self) -> list[str]:
        raise NotImplementedError

    def start(self, detached: bool = False) -> Self:
        try:
            socket.create_server((HOST, self.port)).close()
        except OSError as error:
            raise ServiceError(f"cannot start {self.name} on port {self.port}: {error.strerror}") from None
        self.folder.mkdir(parents=True, exist_ok=True)
        log = self.folder / "log"
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                self.command(),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=self.folder,
                start_new_session=detached,
            )
        deadline = time.monotonic() + _START_SECONDS
        while self.ready_line not in (said := log.read_text(errors="replace")):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise ServiceError(f"{self.name} did not start. The end of {log}:\n{said[-2000:]}")
            time.sleep(0.05)
        return self

    def kill(self, how: signal.Signals = signal.SIGKILL) -> None:
        if self.process:
            self.process.send_signal(how)
            self.process.wait()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *error: object) -> None:
        self.kill()


# Those of docker-compose.yml.
_REDIS_OPTIONS = {"appendonly": "yes", "appendfsync": "always", "save": '""'}
_REDIS_OPTIONS |= {"auto-aof-rewrite-min-size": "1gb", "rdbcompression": "no"}


class Redis(Server):
    """As docker-compose.yml has it, unless `options` differ: Redis(folder, appendonly="no")."""

    name = "redis"
    ready_line = "Ready to accept connections"

    def __init__(self, folder: Path, port: int | None = None, **options: str) -> None:
        super().__init__(folder, port)
        self.url = f"redis://{HOST}:{self.port}"
        self._options = _REDIS_OPTIONS | options

    def command(self) -> list[str]:
        options = {"bind": HOST, "port": self.port} | self._options
        config = self.folder / "redis.conf"
        config.write_text("".join(f"{name.replace('_', '-')} {value}\n" for name, value in options.items()))
        return [installing.redis_server(), str(config)]


class Kafka(Server):
    """One KRaft node. `listeners` gives the ports of more listeners by protocol; `properties` go to the broker."""

    name = "kafka"
    ready_line = "Kafka Server started"

    def __init__(
        self,
        folder: Path,
        port: int | None = None,
        listeners: Mapping[str, int] | None = None,
        properties: Mapping[str, object] | None = None,
    ) -> None:
        super().__init__(folder, port)
        self.address = f"{HOST}:{self.port}"
        controller = free_port()
        ports = {"PLAINTEXT": self.port, **(listeners or {}), "CONTROLLER": controller}
        self._properties = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "listeners": ",".join(f"{protocol}://{HOST}:{port}" for protocol, port in ports.items()),
            "listener.security.protocol.map": ",".join(
                f"{name}:{name.replace('CONTROLLER', 'PLAINTEXT')}" for name in ports
            ),
            "controller.listener.names": "CONTROLLER",
            "controller.quorum.voters": f"1@{HOST}:{controller}",
            "log.dirs": (self.folder / "data").as_posix(),
            "auto.create.topics.enable": "false",
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "transaction.state.log.num.partitions": 1,
            "group.initial.rebalance.delay.ms": 0,
            "log.cleaner.dedupe.buffer.size": 8 << 20,  # The default would take a third of the heap.
            **(properties or {}),
        }

    def command(self) -> list[str]:
        config = self.folder / "server.properties"
        lines = "".join(f"{name}={value}\n" for name, value in self._properties.items())
        config.write_bytes(lines.encode("ascii", "backslashreplace"))  # Java reads properties as Latin-1.
        # The optimising compiler and parallel collectors would take the cores from the program under test.
        java = [installing.java(), "-Xmx384m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
        java += ["-cp", str(installing.kafka_jars() / "*")]
        data = self.folder / "data"
        if not (data / "meta.properties").exists():
            cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
            installing.run(*java, "kafka.tools.StorageTool", "format", f"--cluster-id={cluster}", f"--config={config}")
        return [*java, "kafka.Kafka", str(config)]
