import os
import shutil
import subprocess
import sys
from contextlib import closing

import pytest

from searchbot.backends.embedded import EmbeddedBackend, schema
from searchbot.errors import BackendError
from tests.backends.documents import MAPPINGS, Profile

PRELUDE = """
import itertools, pathlib, resource, secrets, sys
from searchbot.errors import BackendError
from searchbot.backends.embedded import EmbeddedBackend
from tests.backends.documents import Profile
abc = Profile(EmbeddedBackend("Abc", pathlib.Path(sys.argv[1])), "Abc", "abc")
"""
WRITE_FOR_EVER = """
for batch in itertools.count(abc.search().total // 50 + 1):
    abc.store(*(abc.put(f"{batch}-{number}", content="word " * 200) for number in range(50)))
    print(batch, flush=True)
"""
FILL_THE_DISK = """
abc.store(abc.put("before"))
unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, unlimited[1]))
try:
    abc.store(abc.put("lost", content=secrets.token_hex(400_000)))
except BackendError as error:
    print(error)
resource.setrlimit(resource.RLIMIT_FSIZE, unlimited)
abc.store(abc.put("after"))
"""


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "Abc"


def another_process(script, folder):
    command = [sys.executable, "-c", PRELUDE + script, folder]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=MAPPINGS.parent)


def test_reading_creates_nothing_and_writing_creates_a_private_folder(open_embedded, folder):
    abc = open_embedded()
    abc.backend.check([abc.news])
    assert (abc.found(), abc.counts(), list(abc.backend.scan()), abc.backend.outdated()) == ([], {}, [], [])
    assert not folder.exists()
    abc.store(abc.put("a"))
    assert folder.stat().st_mode & 0o777 == 0o700


def test_readers_see_whole_batches_while_another_process_writes_and_is_killed(open_embedded, folder):
    abc = open_embedded()
    for batches in (1, 5, 12):
        with another_process(WRITE_FOR_EVER, folder) as writer:
            try:
                for _ in range(batches):
                    acknowledged = int(writer.stdout.readline())
                    total = abc.search("word").total
                    assert total % 50 == 0
                    assert total >= acknowledged * 50
            finally:
                writer.kill()
        assert abc.search().total >= total
    abc.store(abc.put("last", title="survivor"))
    assert abc.found("survivor") == ["last"]


def test_a_second_writer_is_refused_until_the_first_closes(open_embedded):
    first, second = open_embedded(), open_embedded()
    first.store(first.put("a"))
    with pytest.raises(BackendError, match="Another process is writing"):
        second.store(second.put("b"))
    first.backend.close()
    second.store(second.put("b"))
    assert first.found() == ["a", "b"]


def test_a_full_disk_is_explained_and_writing_resumes_once_there_is_room(open_embedded, folder):
    with another_process(FILL_THE_DISK, folder) as writer:
        assert "the disk has free space" in writer.stdout.read()
    assert open_embedded().found() == ["after", "before"]


@pytest.mark.parametrize("damaged", ["manifest.json", "*/meta.json", "*/*.term", "*/*.store"])
def test_a_damaged_folder_is_explained(open_embedded, folder, damaged):
    abc = open_embedded()
    abc.store(abc.put("a"))
    abc.backend.close()
    next(folder.glob(damaged)).write_bytes(b"rubbish")
    for use in (abc.backend.check, abc.search, lambda: list(abc.backend.scan())):
        with pytest.raises(BackendError, match="delete it: the next crawl of Abc fills it again"):
            use()


def test_a_folder_deleted_mid_crawl_comes_back_as_another_generation(open_embedded, folder):
    abc = open_embedded()
    abc.store(abc.put("a"))
    before = abc.backend.index_stats()[abc.news]
    shutil.rmtree(folder)
    abc.store(abc.put("b"))
    assert abc.found() == ["b"]
    assert abc.backend.index_stats()[abc.news].generation != before.generation


def test_a_new_text_field_makes_an_index_outdated(open_embedded, monkeypatch):
    abc = open_embedded()
    abc.store(abc.put("old"))
    assert abc.backend.outdated() == []
    monkeypatch.setattr(schema, "TEXT_FIELDS", (*schema.TEXT_FIELDS, "remarks"))
    assert abc.backend.outdated() == [abc.news]


def test_a_new_schema_version_is_outdated_until_rebuilt(open_embedded, folder, monkeypatch):
    abc = open_embedded()
    abc.store(abc.put("old"), abc.put("other", into=abc.docs, title="kept"))
    abc.backend.close()
    monkeypatch.setattr(schema, "VERSION", schema.VERSION + 1)
    assert abc.backend.outdated() == [abc.docs, abc.news]
    assert abc.found() == ["old", "other"]
    abc.backend.rebuild(abc.news, [abc.put("new")])
    assert (abc.found(), abc.found("kept"), abc.backend.outdated()) == (["new", "other"], ["other"], [])
    assert len(list(folder.glob("tantivy-*"))) == 1


def test_a_read_only_index_is_searched_without_writing_to_it(tmp_path, monkeypatch):
    with closing(EmbeddedBackend("Abc", tmp_path)) as backend:
        writer = Profile(backend, "Abc", "abc")
        writer.store(writer.put("one"), writer.put("two"))
    for lock in tmp_path.glob("*/.*.lock"):
        lock.unlink()
    monkeypatch.setattr(os, "access", lambda *_: False)  # no mode of a file stops root
    with closing(EmbeddedBackend("Abc", tmp_path)) as backend:
        assert len(Profile(backend, "Abc", "abc").search().hits) == len(list(backend.scan())) == 2
    assert list(tmp_path.glob("*/.*.lock")) == []
