"""When two labels, in a spec or in data, are the same label."""

import unicodedata

from sclang.diagnostics.phrases import quoted


def label_text(label: object) -> str:
    """A label without stray spaces; a whole number has no decimals."""
    if isinstance(label, float):
        return f"{label:.15g}"
    return " ".join(str(label).split())


def label_key(label: object) -> str:
    """Letter case, spacing and the way an accent is encoded do not tell labels apart."""
    return unicodedata.normalize("NFC", label_text(label).casefold())


def show_label(label: object) -> str:
    return label_text(label) if isinstance(label, float) else quoted(label)
