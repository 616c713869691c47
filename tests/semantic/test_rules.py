"""Passages, languages, models and the order of hits, in-process."""

import json
import random

import pytest

from searchbot.backends.elastic.mappings import require_vector_fields
from searchbot.document import Section
from searchbot.errors import BackendSetupError
from searchbot.indexing.embedding.languages import default_model
from searchbot.profile.locations import shipped_mappings
from searchbot.search.sections import pack_sections
from searchbot.search.semantic.choice import ENGLISH, MULTILINGUAL, load_model
from searchbot.search.semantic.splitting import MAX_PASSAGES, passages_of
from searchbot.search.semantic.vectors import Meaning


@pytest.mark.parametrize("seed", range(5))
def test_passages_hold_all_the_text_once_and_are_short(seed):
    rng = random.Random(seed)
    for _ in range(40):
        pieces = rng.sample(["word ", "End. ", "\n", "漢字", "。", "x" * 90, "  "], 3)
        content = "".join(rng.choices(pieces, k=rng.randrange(900)))
        starts = sorted(rng.sample(range(len(content)), min(len(content), rng.randrange(4))))
        sections = [Section(start, start, len(content), "a") for start in starts]
        passages = passages_of({"content": content}, pack_sections(sections, content))
        assert "".join("".join(passage.text for passage in passages).split()) == "".join(content.split())
        assert all(len(passage.text) <= 900 for passage in passages)
    assert len(passages_of({"content": "word " * 200_000}, "")) == MAX_PASSAGES


def test_a_site_in_other_languages_gets_the_multilingual_model_and_keeps_it():
    def chosen(german, before):
        return default_model([{"language": "de" if n < german else "en"} for n in range(100)], "en", before)

    assert [chosen(german, ENGLISH) for german in (0, 5, 20)] == [ENGLISH, ENGLISH, MULTILINGUAL]
    assert [chosen(german, MULTILINGUAL) for german in (0, 5, 20)] == [ENGLISH, MULTILINGUAL, MULTILINGUAL]


def test_meaning_yields_to_the_sites_own_words_and_moves_no_hit_without_vectors():
    _, model, header = load_model(ENGLISH)
    meaning, hits = Meaning(model, header, "any"), [(40.0, "a", 0.4), (35.0, "b", None), (30.0, "c", 0.6)]
    assert meaning.reorder(hits, coverage=0.6) == [(40.0, "c"), (35.0, "b"), (30.0, "a")]
    assert meaning.reorder(hits, coverage=1.6) == [(40.0, "a"), (35.0, "b"), (30.0, "c")]


def test_a_model_without_an_onnx_file_gives_the_vectors_of_its_published_export():
    exported, built = (load_model(name).model for name in (ENGLISH, "sentence-transformers/all-MiniLM-L6-v2"))
    texts = ["Cars may be parked in the garage.", "Wages are paid monthly. " * 20, "lone \udc80 surrogate"]
    assert min(exported.embed_passage(text) @ built.embed_passage(text) for text in texts) > 0.95
    assert exported.digest != built.digest


def test_mappings_without_the_field_for_vectors_are_refused(tmp_path):
    require_vector_fields(shipped_mappings())
    mappings = json.loads((shipped_mappings() / "default.json").read_bytes())
    del mappings["mappings"]["properties"]["passage_vectors"]
    (tmp_path / "default.json").write_text(json.dumps(mappings))
    with pytest.raises(BackendSetupError, match="semantic needs the fields passage_vectors"):
        require_vector_fields(tmp_path)
