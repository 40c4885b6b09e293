"""Mistakes in the text of a spec, and in finding it."""

import unicodedata

from sclang.diagnostics.diagnostic import Diagnostic, Span, error

_STRAIGHT_QUOTES = 'put text between straight double quotes, as in "baseline"'
_PLAIN_TEXT = "save it as plain text, not as a Word or rich text document, and end its name in .sc"
_REMEDIES = {
    **dict.fromkeys("'\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb", _STRAIGHT_QUOTES),
    **dict.fromkeys("\u2212\u2013\u2014", "type the ordinary minus sign, `-`"),
    "\u2264": "type `<=`",
    "\u2265": "type `>=`",
    "\u2260": "type `!=`",
    "\u00d7": "type `*`, or `:` for an interaction",
    "\u2026": "type two full stops for a range, as in `3..9`",
    "&": "write `and`",
    "|": "write `or`; for random effects write `random level by case`",
    "!": "write `not`, or `!=` for unequal",
    "~": "a model lists its terms, as in `fixed level + treatment`",
    "$": "name a column by itself, without its table",
}


def stray_character(span: Span, character: str) -> Diagnostic:
    name = unicodedata.name(character, f"U+{ord(character):04X}").lower()
    return error(
        "stray-character",
        span,
        f"the character {character} ({name}) has no meaning here",
        _REMEDIES.get(character, "delete it; a column name that contains it goes in `backticks`"),
    )


def unclosed(span: Span, opener: str, closer: str) -> Diagnostic:
    same_line = " on the same line" if opener == closer else ""
    return error(
        "unclosed", span, f"this {opener} is never closed", f"add the matching {closer}{same_line}"
    )


def unexpected(span: Span, found: str, wanted: str, remedy: str) -> Diagnostic:
    return error("syntax", span, f"expected {wanted}, but found {found}", remedy)


def unreadable_spec(span: Span, path: str, reason: str) -> Diagnostic:
    remedy = "check the name and the folder; a path in `use` starts from the spec that holds it"
    if "not a text file" in reason:
        remedy = _PLAIN_TEXT
    return error("unreadable-spec", span, f"cannot read the spec {path}: {reason}", remedy)


def document_for_spec(span: Span, path: str) -> Diagnostic:
    return error(
        "unreadable-spec",
        span,
        f"{path} is a word processor's document, and a spec must be plain text",
        _PLAIN_TEXT,
    )


def data_for_spec(span: Span, path: str) -> Diagnostic:
    return error(
        "unreadable-spec",
        span,
        f"{path} is a data file, where a spec is wanted",
        f'draft a spec for it with `sclang init "{path}"`, and use the .sc file that this writes',
    )


def outside_folder(span: Span, path: str) -> Diagnostic:
    return error(
        "outside-folder",
        span,
        f"{path} lies outside the one folder that this spec may read",
        "put the file beside the spec, and give its name alone",
    )


def past_limit(span: Span, what: str, limit: str, remedy: str) -> Diagnostic:
    return error("past-limit", span, f"{what} is past the limit of {limit}", remedy)
