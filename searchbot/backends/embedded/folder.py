"""The files of an embedded index. A manifest, replaced atomically, names the Tantivy folder that is live."""

import os
import secrets
import shutil
import tempfile
from pathlib import Path

import msgspec
import tantivy

from searchbot.backends.embedded import schema
from searchbot.search.vocabulary import Characters

_STORE_PREFIX = "tantivy-"


class Manifest(msgspec.Struct, frozen=True):
    """Names the live store, and records the schema and word rules that it was built with."""

    store: str
    schema_version: int
    first_generation: str
    later_generations: dict[str, str]  # of the routed names that were rebuilt
    characters: Characters = Characters()
    # The default is for manifests that were written before the fields were recorded.
    text_fields: frozenset[str] = frozenset(
        ("title", "headings", "abstract", "content", "link_text", "emphasis", "url_words")
    )

    def is_outdated(self, characters: Characters) -> bool:
        built_with = (self.schema_version, self.text_fields, self.characters)
        return built_with != (schema.VERSION, frozenset(schema.TEXT_FIELDS), characters)

    def generation_of(self, name: str) -> str:
        return self.later_generations.get(name, self.first_generation)

    def after_rebuilding(self, name: str) -> "Manifest":
        return msgspec.structs.replace(self, later_generations={**self.later_generations, name: secrets.token_hex(8)})


class IndexFolder:
    """Creates, opens and replaces the Tantivy stores in a profile's index folder."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._manifest_file = path / "manifest.json"

    def manifest(self) -> Manifest | None:
        try:
            return msgspec.json.decode(self._manifest_file.read_bytes(), type=Manifest)
        except FileNotFoundError:
            return None

    def open_store(self, manifest: Manifest) -> tantivy.Index:
        return _open(self.path / manifest.store)

    def open_for_reading(self, manifest: Manifest) -> tantivy.Index:
        """Tantivy writes a lock file even to read. So a read-only store is opened through links in another folder."""
        store = (self.path / manifest.store).absolute()
        if os.access(store, os.W_OK) or not store.exists():
            return _open(store)
        while True:
            commit = self.last_commit(manifest)
            with tempfile.TemporaryDirectory() as links:  # an open index has mapped all of its files
                for file in store.glob("[!.]*"):
                    Path(links, file.name).symlink_to(file)
                try:
                    return _open(Path(links))
                except ValueError:
                    if self.last_commit(manifest) == commit:  # else a writer has just replaced some files
                        raise

    def last_commit(self, manifest: Manifest) -> bytes:
        """Differs after each commit or merge."""
        return (self.path / manifest.store / "meta.json").read_bytes()

    def create_store(self, characters: Characters) -> Manifest:
        """An empty store with today's schema. Readers do not see it until its manifest is published."""
        token = secrets.token_hex(8)
        store = _STORE_PREFIX + token
        (self.path / store).mkdir()
        tantivy.Index(schema.build_schema(), str(self.path / store))
        return Manifest(store, schema.VERSION, token, {}, characters, frozenset(schema.TEXT_FIELDS))

    def publish(self, manifest: Manifest) -> None:
        draft = self._manifest_file.with_suffix(".new")
        with draft.open("wb") as file:
            file.write(msgspec.json.encode(manifest))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self._manifest_file)
        if os.name == "posix":  # the rename is durable only once the folder is synced
            descriptor = os.open(self.path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    def remove_stores_except(self, live: Manifest) -> None:
        for store in self.path.glob(f"{_STORE_PREFIX}*"):
            if store.name != live.store:
                shutil.rmtree(store, ignore_errors=True)


def _open(store: Path) -> tantivy.Index:
    index = tantivy.Index.open(str(store))
    for name, analyzer in schema.ANALYZERS.items():
        index.register_tokenizer(name, analyzer)
    index.config_reader("manual")
    return index
