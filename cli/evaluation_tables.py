"""Prints what `namyab evaluate` found."""

from collections.abc import Iterable, Sequence
from typing import Any


def print_assessment(result: dict[str, Any]) -> None:
    _scores(f"From raw text ({result['documents']:,} documents)", result["scores"])
    if "gold_tokens" in result:
        _scores("On the corpus's own tokens and sentences", result["gold_tokens"])
    confusion = result["confusion"]
    rows = ([gold, *row.values()] for gold, row in confusion.items())
    _table("Words: gold down, found across", ["", *confusion], rows)
    bands = result["calibration"]
    rows = ([f"{b['from']:.2f}", b["entities"], b["confidence"], b["right"]] for b in bands)
    _table("Confidence", ["from", "entities", "mean", "right"], rows)
    if "respelled" in result:
        _table("Respelled", ["", "phrase F1"], result["respelled"].items())
    if "names" in result:
        rows = ([kind, row["recall"], row["support"]] for kind, row in result["names"].items())
        _table("Names that training has and has not labelled", ["", "recall", "names"], rows)
    if against := result.get("against"):
        print(f"The second system has phrase F1 {against['f1']:.2f}; p = {against['p']:.4f}")


def print_paper(result: dict[str, Any]) -> None:
    network = result["network"]
    title = (
        f"F1 by {result['folds']}-fold cross-validation on {result['documents']} documents;"
        f" repeats: {result['repeats']}; {network['layers']} layers of {network['hidden']}"
    )
    heads = ["", "word", "phrase", "+post word", "+post phrase", "paper word", "paper phrase", "p"]
    rows = (
        [
            row["system"],
            *(f1 for side in ("plain", "postprocessed", "published") for f1 in row[side].values()),
            row["p"] and f"{row['p']:.4f}",
        ]
        for row in result["rows"]
    )
    _table(title, heads, rows)


def print_ablation(result: dict[str, Any]) -> None:
    title = f"By phrase, the mean of {result['seeds']} seeds; published F1 on two corpora"
    heads = ["", "P", "R", "F1", "lowest", "highest", "Resume", "military", "chars/s", "ONNX≠torch"]
    rows = (
        [
            *(row[name] for name in ("system", "precision", "recall", "f1")),
            *(edge(row["f1_by_seed"]) for edge in (min, max)),
            *row["published"].values(),
            f"{row['characters_a_second']:,.0f}",
            row["spans_unlike_torch"],
        ]
        for row in result["rows"]
    )
    _table(title, heads, rows)


def _scores(title: str, scores: dict[str, Any]) -> None:
    heads = ["", "phrase P", "R", "F1", "gold", "word P", "R", "F1", "gold"]
    rows = (
        [type, *by_phrase.values(), *scores["word"].get(type, dict.fromkeys(by_phrase)).values()]
        for type, by_phrase in scores["phrase"].items()
    )
    _table(title, heads, rows)


def _table(title: str, heads: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    lines = [heads, *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    print(title)
    for first, *rest in lines:
        print(first.ljust(widths[0]), *map(str.rjust, rest, widths[1:]), sep="  ")
    print()


def _cell(value: Any) -> str:
    return "-" if value is None else f"{value:.2f}" if isinstance(value, float) else str(value)
