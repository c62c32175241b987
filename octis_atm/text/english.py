"""English inflection. Its few rules are quicker to apply than a dictionary is to load, and they know new words."""

import functools
import re
from importlib import resources

# One syllable that ends in one vowel and one consonant would have doubled it: "hoping" is never from "hop".
_SHORT_SYLLABLE = re.compile(r"(?:qu|[^aeiou])*[aeiou][^aeiouwxy]")
_VOWEL = re.compile(r"[aeiouy]")
ENDINGS = ("s", "ed", "ing")


@functools.cache
def listed_lemmas() -> dict[str, str]:
    """The irregular forms, and the words that only look inflected."""
    text = resources.files(__package__).joinpath("english_forms.txt").read_text(encoding="utf-8")
    entries = [entry.split("/") for line in text.splitlines() if not line.startswith("#") for entry in line.split()]
    return {form: forms[0] for forms in entries for form in forms}


def regular_bases(form: str) -> list[str]:
    """What a form with one of the ENDINGS could be an inflection of, the likeliest first."""
    if len(form) < 4:
        return []
    if form[-3:] in ("ies", "ied"):
        return [form[:-3] + "y", form[:-1]] if len(form) > 4 else [form[:-1]]
    if form[-1] == "s":
        if form[-2] != "e":
            return [] if form[-2] in "sui" else [form[:-1]]
        if form.endswith(("sses", "xes", "zzes", "ches", "shes")):
            return [form[:-2], form[:-1]]
        return [form[:-1], form[:-2]] if form[-3] in "so" else [form[:-1]]
    if form.endswith("eed"):
        return [form[:-1]] if len(form) > 5 else []
    stem = form[:-2] if form.endswith("ed") else form[:-3]
    if len(stem) < 2 or not _VOWEL.search(stem):
        return []
    if len(stem) > 3 and stem[-1] == stem[-2]:
        return [stem, stem[:-1]] if stem[-1] in "flsz" else [stem[:-1], stem]
    if _SHORT_SYLLABLE.fullmatch(stem):
        return [stem + "e"]
    return [stem + "e", stem] if stem[-1] in "cgsuvz" and not stem.endswith("ing") else [stem, stem + "e"]
