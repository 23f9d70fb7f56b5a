"""The library's typed keyword arguments. docs/generate.py writes this file."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from os import PathLike
from typing import Any, TypedDict

_Path = str | PathLike[str]


class ScoreKeywords(TypedDict, total=False):
    exclude: _Path | Sequence[_Path] | None
    gold: Mapping[str, Any] | None
    format: str | None
    encoding: str | None
    slice_by: str | None
    types: str | Sequence[str] | None
    relation_types: str | Sequence[str] | None
    guideline: Mapping[str, Any] | None
    rules: Mapping[str, Any] | None
    span_match: str | None
    similarity: float | Fraction | None
    soft_chars: int | None
    soft_words: int | None
    type_match: str | None
    type_weight: Mapping[str, Any] | None
    layers: str | Sequence[str] | None
    labels: str | Sequence[str] | None
    partial: bool | None
    train: _Path | None
    singletons: bool | None
    min_score: float | Fraction | None
    once_per_document: bool | None
    with_attributes: bool | None
    min_f1: float | Fraction | None
    min_precision: float | Fraction | None
    min_recall: float | Fraction | None
    min_macro_f1: float | Fraction | None
    min_weighted_f1: float | Fraction | None
    min_document_f1: float | Fraction | None
    min_label_f1: float | Fraction | None
    min_label_precision: float | Fraction | None
    min_label_recall: float | Fraction | None
    min_nmi: float | Fraction | None
    max_tree_distance: float | Fraction | None
    min: Mapping[str, Any] | None
    max: Mapping[str, Any] | None
    layer: Mapping[str, Any] | None
    label: Mapping[str, Any] | None
    slice: Mapping[str, Any] | None
    max_drop: float | Fraction | None
    max_precision_drop: float | Fraction | None
    max_recall_drop: float | Fraction | None
    alpha: float | Fraction | None
    min_support: int | None
    previous: _Path | None
    conf: _Path | None
    scheme: str | None
    repair: str | None
    tag_column: str | int | None
    main_column: str | int | None
    token_column: str | int | None
    delimiter: str | None
    dtd: _Path | None
    bare_text: _Path | None
    document_tag: str | None
    tagset: str | None
    label_column: str | int | None
    id_column: str | int | None
    task: str | None
    label_separator: str | None
    label_alias: Mapping[str, Any] | None
    number_labels: bool | None
    tree_cost: str | None
    schema: _Path | None
    text_field: str | None
    tag_names: str | Sequence[str] | None
    annotator: str | int | None
    track: str | None
    span_field: str | None
    id_field: str | None
    start_field: str | None
    end_field: str | None
    label_field: str | None
    offset_unit: str | None
    span_end: str | None
    ud_level: int | None
    ud_data: _Path | None
    ud_language: str | None
    ud_ignore: str | Sequence[str] | None


class Keywords(ScoreKeywords, total=False):
    baseline: _Path | None
    base_ref: str | None
    splits: Mapping[str, Any] | None
    fail_on: str | None
    accept: str | Sequence[str] | None
