"""How the server is configured: ``neo4j.conf``, and the flags of its JVM."""

from contextlib import suppress
from pathlib import Path

import psutil

from graphstar.store.local.folder import HOST
from graphstar.store.local.releases import Release

MIB = 1 << 20
CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def machine_memory() -> int:
    """Bytes of memory that this machine, or the container we are in, has."""
    memory = psutil.virtual_memory().total
    for file in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            memory = min(memory, int(Path(file).read_bytes()))
    return memory


def configuration(release: Release, port: int, memory: int) -> str:
    """The text of ``neo4j.conf``. Without it Neo4j would open HTTP and send usage reports."""
    lines = [
        "# graphstar rewrites this file at every start.",
        f"server.default_listen_address={HOST}",
        f"server.bolt.listen_address={HOST}:{port}",
        f"server.bolt.advertised_address={HOST}:{port}",
        "server.http.enabled=false",
        "server.https.enabled=false",
        "dbms.security.auth_enabled=true",
        "dbms.security.allow_csv_import_from_file_urls=false",
        "dbms.usage_report.enabled=false",
        f"server.memory.pagecache.size={max(memory // 8 // MIB, 64)}m",
        # By default an empty database takes 256 MiB of disk, and logs are kept for days.
        "db.tx_log.preallocate=false",
        "db.tx_log.rotation.size=32M",
        "db.tx_log.rotation.retention_policy=2 files",
        # By default stopping waits ten seconds for idle threads.
        "internal.server.bolt.thread_pool_shutdown_wait_time=1s",
        "internal.server.bolt.connection_shutdown_wait_time=1s",
        *release.settings,
    ]
    return "\n".join(lines) + "\n"


def jvm_flags(memory: int) -> list[str]:
    """Heap and page cache are ceilings: the server takes only what its data needs."""
    opened = ("java.nio", "java.io", "sun.nio.ch", "java.util.concurrent")
    return [
        f"-Xmx{max(memory // 6 // MIB, 512)}m",
        "-XX:+ExitOnOutOfMemoryError",
        "-Dio.netty.tryReflectionSetAccessible=true",
        "--enable-native-access=ALL-UNNAMED",
        *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in opened),
    ]
