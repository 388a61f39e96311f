"""Find the programs that the servers need, and install those that are missing."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HOME = Path(__file__).resolve().parent.parent / ".services"
_POM = Path(__file__).with_name("pom.xml")


class ServiceError(Exception):
    """A server cannot be installed or started."""


def redis_server() -> str:
    """REDIS_SERVER names another build to use, such as valkey-server."""
    if found := os.environ.get("REDIS_SERVER") or shutil.which("redis-server") or shutil.which("valkey-server"):
        return found
    # Debian's redis-server package would start a daemon. The program itself is in redis-tools, and goes by its name.
    link = HOME / "redis-server"
    if not link.exists():
        program = _program("redis-check-rdb", "redis-tools", "Redis 7 or later")
        HOME.mkdir(exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(program)
    return str(link)


def java() -> str:
    return _program("java", "default-jre-headless", "Java 17 or later")


def kafka_jars() -> Path:
    jars = HOME / f"jars-{hashlib.sha256(_POM.read_bytes()).hexdigest()[:12]}"
    if not jars.exists():
        maven = _program("mvn", "maven", "Maven")
        HOME.mkdir(exist_ok=True)
        partial = Path(tempfile.mkdtemp(dir=HOME))
        print("Fetching Apache Kafka through Maven", file=sys.stderr)
        run(maven, "-q", "-B", "-f", str(_POM), "dependency:copy-dependencies", f"-DoutputDirectory={partial}")
        partial.rename(jars)
    return jars


def run(*command: str) -> None:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise ServiceError(f"{' '.join(command)} failed:\n{(done.stdout + done.stderr)[-2000:]}")


def _program(name: str, package: str, product: str) -> str:
    if not shutil.which(name) and shutil.which("apt-get") and os.geteuid() == 0:
        print(f"Installing {package}", file=sys.stderr)
        run("apt-get", "update")
        patient = ("apt-get", "-o", "DPkg::Lock::Timeout=300")  # Another installation may be running.
        run("env", "DEBIAN_FRONTEND=noninteractive", *patient, "install", "-y", "--no-install-recommends", package)
    if found := shutil.which(name):
        return found
    raise ServiceError(f"{product} is not installed (on Debian or Ubuntu: sudo apt-get install {package})")
