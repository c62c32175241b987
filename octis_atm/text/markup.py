"""HTML, Markdown and reStructuredText left in text. Every pattern takes time in proportion to the text."""

import html
import re

# By name, because plain text has angle brackets too: <Standard Oil Co>, or a < b.
_TAGS = "a b blockquote body br code div em font h[1-6] hr html i img li ol p pre span strong table tbody td th tr u ul"
_TAG_NAME = f"/?(?:{_TAGS.replace(' ', '|')})"
_TAG = re.compile(rf"<{_TAG_NAME}(?:\s+[\w:-]+=[^<>]*|\s*/?)>", re.IGNORECASE)
_ESCAPED_TAG = re.compile(
    rf"&lt;{_TAG_NAME}(?:\s+[\w:-]+=(?:[^&<>]|&(?![lg]t;))*|\s*/?)&gt;", re.IGNORECASE
)  # in feeds
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_ENTITY = re.compile(r"&#?\w{1,8};")

_INDENTED_LINES = r"(?:\n(?:(?P=indent)[ \t].*|[ \t\r]*$))*"
_NOT_PROSE = (
    "toctree|code[\\w-]*|sourcecode|highlight|image|figure|math|raw|\\w*include|auto\\w+|doctest|test\\w+|index"
)

# Each rule is (what a text must hold to need it, its pattern, the replacement), and is filed under a character,
# since one character is found quickest. A "|" ends a sentence.
_RULES = {
    "<": [
        ("<!--", r"<!--(?:(?!<!--)[\s\S])*?-->", " "),
        ("</s", r"<(script|style)\b(?:(?!<script|<style)[\s\S])*?</\1>", " "),
    ],
    "`": [
        ("```", r"^[ \t]*```[^`\n]*$(?:[\s\S]*?^[ \t]*```+[ \t\r]*$|[\s\S]*)", "|"),  # a block of code
        (":`", r"(?<![\w:]):[a-z:]+:`", "`"),  # a role
        (">`", r" <[^<>\n]+>`", "`"),  # the target of a link
    ],
    "]": [
        ("![", r"!\[[^\[\]]*\](?:\([^()\n]*\)|\[[^\[\]\n]*\])", " "),  # an image
        ("](", r'\]\([^()\s]*(?: "[^"\n]*")?\)', "]"),  # the target of a link
        ("]:", r"^ {0,3}\[[^\[\]\n]+\]: +(?=\S*[/.#])\S+\r?$", ""),
    ],
    ":": [
        (".. ", rf"^(?P<indent>[ \t]*)\.\. (?:\|[^|\n]+\| )?(?:{_NOT_PROSE})::.*{_INDENTED_LINES}", "|"),
        (".. ", r"^[ \t]*\.\. (?:[\w:-]+::|_[^:\n]+:.*)", "|"),  # the name of any other directive, or a label
        (" :", r"^[ \t]*:[a-z-]+:(?: \S*)?\r?$", ""),  # a directive's option
        ("::", rf"^(?P<indent>[ \t]*)(\S.*)::\r?\n[ \t\r]*${_INDENTED_LINES}", r"\2|"),  # a literal block
    ],
}


def without_markup(text: str) -> str:
    """Without HTML's tags and entities."""
    if "<" in text:
        text = _TAG.sub(" ", text)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def without_terminal_codes(text: str) -> str:
    """Such as the colours in a log."""
    return _TERMINAL_CODE.sub("", text)


def prose_of(text: str) -> str:
    """Without any kind of markup, or the code and file names in it."""
    if "\x1b" in text:
        text = without_terminal_codes(text)
    if "&" in text:
        text = _ESCAPED_TAG.sub(" ", text)
    if "`" in text or "]" in text or ":" in text or ("<" in text and ("!" in text or "/" in text)):
        for character, rules in _RULES.items():
            for sign, pattern, replacement in rules if character in text else ():
                if sign in text:
                    text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    return without_markup(text) if "<" in text or "&" in text else text
