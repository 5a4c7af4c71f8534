"""Records cut out of JSON as it arrives, against Python's parser on the whole text."""

import json
import random

import pytest

from sidesxl.errors import InputError
from sidesxl.readers.table import json_documents, stream
from sidesxl.readers.table.json_documents import Page, records_of


def _value(chance, depth=0):
    text = "".join(chance.choices('[]{}",:\\\\ é€\n', k=chance.randrange(5)))
    if depth > 2 or chance.random() < 0.4:
        return chance.choice([text, 1.5, -0.0, None])
    inner = [_value(chance, depth + 1) for _ in range(chance.randrange(3))]
    return chance.choice([inner, {f"{text}{n}": each for n, each in enumerate(inner)}])


@pytest.fixture
def read(tmp_path, monkeypatch):
    def cut(text, block=40):
        monkeypatch.setattr(stream, "BLOCK_BYTES", block)
        (path := tmp_path / "a.json").write_text(text, encoding="utf-8")
        pages = []
        batches = list(records_of(path, pages, lambda _: None))
        return [json.loads(each) for batch in batches for each in batch], pages, batches

    return cut


@pytest.mark.parametrize("seed", range(12))
def test_every_shape_gives_its_records_wherever_a_block_ends(read, seed):
    chance = random.Random(seed)
    records = [{"n": n, "more": _value(chance), "tags": [{"a": "]"}]} for n in range(8)]
    rows = {"name": "t", "columns": [{"name": key} for key in records[0]]}
    rows["rows"] = [list(record.values()) for record in records]
    for documents, pages in (
        ([records], []),
        (records, []),
        ([{"Records": records}], [Page(False, 0, None)]),
        ([{"x": 1, "data": records}], [Page(False, 0, None)]),
        ([{"hits": {"total": 9, "hits": records}, "took": [{}]}], [Page(False, 8, 9)]),
        ([{"tables": [rows]}], [Page(False, 0, None)]),
        ([rows], [Page(False, 0, None)]),
        (
            [{"value": records[:5], "nextLink": "2"}, {"value": records[5:]}],
            [Page(True, 0, None), Page(False, 0, None)],
        ),
    ):
        style = {"indent": chance.choice([None, 1]), "ensure_ascii": seed % 2}
        text = "\n".join(json.dumps(document, **style) for document in documents)
        assert read(text, chance.choice([7, 61, 300, 10_000]))[:2] == (records, pages)


def test_only_one_record_is_limited_in_size_and_not_their_list(read, monkeypatch):
    monkeypatch.setattr(json_documents, "MAX_RECORD_BYTES", 100)
    records, _, batches = read(json.dumps({"value": [{"n": n} for n in range(100)]}))
    assert len(records) == 100
    assert max(map(len, batches)) < 10
    with pytest.raises(InputError, match="has a record or a table of more than"):
        read(json.dumps([{"n": "x" * 200}]))


def test_a_list_that_is_cut_anywhere_is_refused(read):
    text = json.dumps({"value": [{"n": [n, "}"]} for n in range(4)]})
    for end in range(1, len(text)):
        with pytest.raises(InputError, match="is not valid JSON"):
            read(text[:end], 16)


def test_a_long_list_that_turns_out_not_to_be_the_records_is_refused(read):
    with pytest.raises(InputError, match="more than one list"):
        read(json.dumps({"included": [{"n": n} for n in range(20)], "data": [{"n": 0}]}))
