from hypothesis import given
from hypothesis import strategies as st

from namyab.web.changes import compare
from namyab.web.corpus import corpus_lines
from support.newsroom import marked


def corpus(**fields):
    return "".join(corpus_lines([marked("1", "2024-01-01", **fields)]))


def test_fields_and_sentences_end_with_an_empty_line():
    assert corpus(title="[قم|LOC] [یزد|LOC]", body="[مینا راد|PER] آمد. رفت.") == (
        "-DOCSTART-\tO\n\nقم\tB-LOC\nیزد\tB-LOC\n\n"
        "مینا\tB-PER\nراد\tI-PER\nآمد\tO\n.\tO\n\nرفت\tO\n.\tO\n\n"
    )


def test_an_editors_span_may_cut_a_token_or_cross_a_sentence():
    assert corpus(body="[آفریقا|LOC]ست").endswith("آفریقا\tB-LOC\nست\tO\n\n")
    assert corpus(body="[بانک آمد.\nملی|ORG]").count("\n\n") == 2


_TEXTS = st.lists(st.sampled_from(["الف", "ب", " ", "\n", "🙂"]), max_size=30).map("".join)


@given(_TEXTS, _TEXTS)
def test_a_comparison_holds_both_texts(before, after):
    pieces = compare(before, after)
    assert "".join(piece.text for piece in pieces if piece.kind != "added") == before
    assert "".join(piece.text for piece in pieces if piece.kind != "removed") == after
