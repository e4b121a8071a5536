"""What is chosen or refused before any server runs."""

import itertools
import os
from pathlib import Path

import pytest

from graphstar.errors import InputError, ServerError
from graphstar.store.local import LocalServer, java, settings, startup
from graphstar.store.local.folder import LaunchRecord, ServerFolder
from graphstar.store.local.releases import DEFAULT, LONG_TERM, SETTING, release_for


def stand_in_java(home, version):
    """A `java` that reports a version and can run nothing."""
    executable = home / "bin/java"
    executable.parent.mkdir(parents=True)
    executable.write_text(
        f'#!/bin/sh\necho "    java.home = {home}\n    java.version = {version}\n'
        'Error: no heap" >&2\nexit 1\n'
    )
    executable.chmod(0o755)
    return java.Java(str(executable), version)


@pytest.mark.parametrize(
    ("in_java_home", "on_path", "chosen"),
    [("21.0.2", "17.0.9", "home"), ("1.8.0_402", "17", "path"), ("11.0.1", "25-ea", "cache")],
)
def test_the_first_java_that_fits_is_used(tmp_path, monkeypatch, in_java_home, on_path, chosen):
    javas = {
        "home": stand_in_java(tmp_path / "home", in_java_home),
        "path": stand_in_java(tmp_path / "path", on_path),
        "cache": stand_in_java(tmp_path / "java-21/env/lib/jvm", "21.0.9"),
    }
    (tmp_path / "java-21/complete").touch()
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PATH", str(tmp_path / "path/bin"))
    assert java.find_java((17, 21), tmp_path) == javas[chosen]


def test_a_half_fetched_java_is_not_used_and_a_failed_fetch_names_remedies(tmp_path, monkeypatch):
    stand_in_java(tmp_path / "java-21/env/lib/jvm", "21.0.9")
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv(java.MIRROR, (tmp_path / "no-channel").as_uri())
    with pytest.raises(ServerError, match=r"Could not fetch Java.*Install Java 21"):
        java.find_java((17, 21), tmp_path)


def test_condas_java_for_windows_is_run_with_its_libraries_on_the_path(tmp_path, monkeypatch):
    home = tmp_path / "env/Library/lib/jvm"
    executable = Path(stand_in_java(home, "21.0.2").executable)
    (library := tmp_path / "env/Library/bin/needed").parent.mkdir()
    executable.rename(library)
    executable.write_text("#!/bin/sh\nexec needed\n")
    executable.chmod(0o755)
    monkeypatch.setenv("JAVA_HOME", str(home))
    assert java.find_java((21,), tmp_path).executable == str(executable)
    with pytest.raises(ServerError, match="Error: no heap"):
        LocalServer(tmp_path / "neo4j").start()


@pytest.mark.parametrize("refused", ["replace", "read_bytes"])
def test_the_record_outlasts_a_passing_refusal_but_not_a_lasting_one(
    tmp_path, monkeypatch, refused
):
    """Linux never refuses as Windows does, so the refusals are staged."""
    real, refusals = getattr(Path, refused), iter(range(3))

    def refusing(*arguments):
        if next(refusals, None) is not None:
            raise PermissionError
        return real(*arguments)

    def written_and_read():
        ServerFolder(tmp_path).write(record)
        return ServerFolder(tmp_path).read()

    record = LaunchRecord(1, 2, 3, DEFAULT.version, "25", ready=True)
    monkeypatch.setattr(Path, refused, refusing)
    monkeypatch.setattr("graphstar.store.local.folder.REFUSAL_SECONDS", 60)
    assert written_and_read() == record
    monkeypatch.setattr("graphstar.store.local.folder.REFUSAL_SECONDS", 0.05)
    refusals = itertools.count()
    with pytest.raises(PermissionError):
        written_and_read()


def test_a_server_that_dies_at_once_is_reported_with_its_cause(tmp_path, monkeypatch):
    broken = stand_in_java(tmp_path / "java", "21.0.2")
    monkeypatch.setattr(startup, "find_java", lambda *_: broken)
    with pytest.raises(ServerError, match=r"did not start \(Error: no heap\).*server\.log"):
        LocalServer(tmp_path / "neo4j").start()


def test_a_folder_that_cannot_be_made_is_reported(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ServerError, match="GRAPHSTAR_HOME"):
        LocalServer(tmp_path / "file/neo4j").start()


def test_a_reused_process_id_is_left_alone(tmp_path):
    folder, server = ServerFolder(tmp_path), LocalServer(tmp_path)
    folder.lock.touch()
    folder.write(
        record := LaunchRecord(os.getpid(), os.getpid(), 0, DEFAULT.version, "17", ready=True)
    )
    assert not server.status().running
    server.stop()
    assert folder.read() == record


def test_looking_and_stopping_create_nothing(tmp_path):
    server = LocalServer(tmp_path / "neo4j")
    server.touch()
    server.stop()
    assert not server.status().running
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("gib", "limits"), [(1, (512, 128)), (8, (1365, 1024)), (24, (4096, 3072))]
)
def test_memory_follows_the_machine(monkeypatch, gib, limits):
    monkeypatch.delenv("GRAPHSTAR_HEAP", raising=False)
    monkeypatch.delenv("GRAPHSTAR_PAGE_CACHE", raising=False)
    monkeypatch.setattr(settings, "machine_memory", lambda: gib << 30)
    assert settings.memory_limits() == limits


def test_memory_can_be_chosen(monkeypatch):
    monkeypatch.setenv("GRAPHSTAR_HEAP", "6G")
    monkeypatch.setenv("GRAPHSTAR_PAGE_CACHE", "300m")
    assert settings.memory_limits() == (6144, 300)


@pytest.mark.parametrize(
    ("setting", "value"),
    [("GRAPHSTAR_HEAP", "4"), ("GRAPHSTAR_HEAP", "1m"), (SETTING, "4.4")],
)
def test_a_bad_setting_is_refused_before_anything_is_made(tmp_path, monkeypatch, setting, value):
    monkeypatch.setenv(setting, value)
    with pytest.raises(InputError, match=setting):
        LocalServer(tmp_path / "neo4j").start()
    assert not list(tmp_path.iterdir())


def test_data_is_never_opened_by_an_older_release(monkeypatch):
    monkeypatch.delenv(SETTING, raising=False)
    assert release_for(None) == DEFAULT
    assert release_for(LONG_TERM.version) == LONG_TERM
    assert release_for("2026.08.1") == DEFAULT
    with pytest.raises(ServerError, match="Upgrade graphstar"):
        release_for("2099.01.0")
    monkeypatch.setenv(SETTING, LONG_TERM.version)
    with pytest.raises(ServerError, match=f"Unset {SETTING}"):
        release_for(DEFAULT.version)
