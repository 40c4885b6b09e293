"""What belongs at the point where parsing stopped, in a study's own terms."""

import re

from lark import UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from sclang.diagnostics import Diagnostic, Span, syntax
from sclang.diagnostics.phrases import code_list, near_spelling
from sclang.syntax.grammar import STATEMENT_TERMINALS, words_of

EXAMPLES = {
    "use": 'use "other.sc"',
    "let": "let shortest = 10 s",
    "study": "study reading { ... }",
    "synthesis": "synthesis review { ... }",
    "design": "design multiple_baseline",
    "data": 'data "file.csv" { case = child; time = session; phase = phase; outcome = score }',
    "where": 'where measure == "writing"',
    "phases": 'phases { baseline = "A"; treatment = "B" }',
    "groups": 'groups { control = "waitlist"; treatment = "tutoring" }',
    "periods": 'periods { before = "fall"; after = "spring" }',
    "assignment": "assignment alternation(max_run = 2)",
    "variances": "variances { classroom = 0.11; rater = 0.12 }",
    "schedule": "schedule { sessions = 16; starts = [4, 7, 10, 13] }",
    "population": "population { treatment = 1; var(level) = 0.4; var(error) = 0.6 }",
    "given": "estimate r = log_prevalence_ratio() given mean_duration >= 10 s",
    "over": "sensitivity horizon = g over B in 3..9, model in [MB3, MB4]",
    "recording": "recording continuous(scale = percent)",
    "improvement": "improvement decrease",
    "times": "times { A = 2; B = 9 }",
    "model": "model mine { fixed level + treatment; random level by case; errors ar1 }",
    "fixed": "fixed level + treatment",
    "random": "random level by case",
    "errors": "errors ar1",
    "assume": "assume bouts { mean_duration >= 10 s }",
    "estimate": "estimate g = bc_smd(MB1)",
    "check": "check fit = compare(MB1, MB2)",
    "sensitivity": "sensitivity horizon = g over B in 3..9",
    "power": "power p = simulate(g, replicates = 5000)",
}
_SIGNS = {
    "EQUAL": "`=`",
    "LBRACE": "`{`",
    "COMMA": "`,`",
    "RPAR": "`)`",
    "RSQB": "`]`",
    "IN": "`in`",
}
_UNIT_WORDS = re.compile(r"sec(ond)?s?|mins|minutes?|m|ms|hours?|hrs?|percent", re.IGNORECASE)


def explain(problem: UnexpectedInput, text: str, start: int, at: int, file: str) -> Diagnostic:
    """`start` is where the statement begins, and `at` where it went wrong."""
    word = _word_at(text, at)
    span = Span(file, problem.line, problem.column, problem.column + len(word))
    if isinstance(problem, UnexpectedCharacters) and not word[0].isidentifier():
        if word[0] in '"`':
            return syntax.unclosed(span, word[0], word[0])
        return syntax.stray_character(span, word[0])
    assert isinstance(problem, UnexpectedToken | UnexpectedCharacters)
    expected = set(problem.interactive_parser.accepts())  # type: ignore[no-untyped-call]
    found = {"": "the end of the file", "\n": "the end of the line"}.get(word, f"`{word}`")
    if keywords := words_of(*(name for name in STATEMENT_TERMINALS if name in expected)):
        return syntax.unexpected(span, found, "a statement", _statement_help(word, keywords))
    before = text[start:at].strip()
    return syntax.unexpected(span, found, _wanted(expected), _remedy(before, word, expected))


def _word_at(text: str, position: int) -> str:
    match = re.compile(r'\w+|"[^"\n]*"|[<>=!]=|.|$', re.DOTALL).match(text, position)
    return match[0][:40] if match else ""


def _statement_help(word: str, keywords: list[str]) -> str:
    if word == "{":
        return "put the `{` on the same line as the statement that it opens"
    if word in ("+", "given", "over"):
        return "keep a statement on one line; lines may break only inside ( ) and [ ]"
    if word == "study" and "data" in keywords:
        return "close the study above with `}` before starting another"
    if word in EXAMPLES and "study" in keywords:
        return f"`{word}` belongs inside a study, as in `study reading {{ ... }}`"
    if near := near_spelling(word, keywords):
        return f"did you mean `{near}`?"
    return f"a statement here starts with {code_list(keywords, 'or', most=30)}"


def _wanted(expected: set[str]) -> str:
    if "NUMBER" in expected:
        return "a value"
    if "NAME" in expected:
        return "a name"
    choices = ["a file name in quotes"] * ("TEXT" in expected)
    choices += ["the end of the statement"] * ("_SEP" in expected)
    if not choices or "LBRACE" in expected:
        signs = ("COMMA", "RPAR", "RSQB") if {"RPAR", "RSQB"} & expected else _SIGNS
        choices += [_SIGNS[name] for name in signs if name in expected]
    return " or ".join(choices[:2])


def _remedy(before: str, word: str, expected: set[str]) -> str:
    keyword = before.split(maxsplit=1)[0] if before else ""
    if "UNIT" in expected and _UNIT_WORDS.fullmatch(word):
        return "the units are `s`, `min`, `h` and `%`, as in `10 s`"
    if word == "=" and (keyword == "where" or "==" in before):
        return "a comparison takes two signs, `==`"
    if word == "," and "_SEP" in expected:
        if "UNIT" in expected:
            return "separate statements with `;`, and write decimals with a point, as in `0.5`"
        return "separate statements with `;` or a new line; a list goes in brackets, [a, b]"
    if word[:1].isalnum() and {"LPAR", "_SEP"} <= expected and keyword not in EXAMPLES:
        return (
            "end each entry with `;` or a new line; a column name with spaces goes in `backticks`"
        )
    if keyword in EXAMPLES and not before.startswith(f"{keyword} ="):
        return f"write it like this: {EXAMPLES[keyword]}"
    return "write each entry as `name = value`, and end it with `;` or a new line"
