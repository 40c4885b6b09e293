"""The routines that the library's rules name."""

import pkgutil
import re
from collections import Counter

from sclang import routines
from tests.running import ROOT

FOLDER = ROOT / "sclang" / "routines"


def test_a_module_is_in_one_family_only():
    folders = [FOLDER, *(FOLDER / family for family in routines.FAMILIES)]
    counts = Counter(module.name for own in folders for module in pkgutil.iter_modules([str(own)]))
    assert [name for name, count in counts.items() if count > 1] == []


def test_every_routine_that_a_rule_names_exists():
    text = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "stdlib").glob("*.sc"))
    names = set(re.findall(r"\b(\w+\.\w+)\(", re.sub("#.*", "", text)))
    names.remove("runtime.replicator")  # The run itself supplies it.
    assert len(names) > 50
    assert all(callable(routines.routine_named(name)) for name in names)
