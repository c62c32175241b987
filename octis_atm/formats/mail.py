"""E-mail: single messages, and mbox files of many."""

import email
import email.policy
import re
from collections.abc import Iterator
from email.message import EmailMessage
from typing import Any

from octis_atm.errors import InputError
from octis_atm.formats.lines import Source
from octis_atm.formats.pages import html_text
from octis_atm.formats.recognition import MAILBOX_SEPARATOR

_HEADERS = re.compile(rb"(?:[A-Za-z][\w-]*:.*\n(?:[ \t].*\n)*)+\r?\n")


def is_message(start: bytes) -> bool:
    headers = _HEADERS.match(start)
    return headers is not None and all(name in b"\n" + headers[0] for name in (b"\nFrom:", b"\nSubject:"))


def _body(message: EmailMessage, encoding: str) -> str:
    part: Any = message.get_body(("plain", "html"))
    if part is None:
        return ""
    content = part.get_payload(decode=True)
    try:
        text = content.decode(part.get_content_charset(encoding), "replace")
    except LookupError:  # such as "unknown-8bit"
        text = content.decode(encoding, "replace")
    return html_text(text) if part.get_content_subtype() == "html" else text.replace("\r\n", "\n").strip()


def read_message(content: bytes, encoding: str) -> dict[str, Any]:
    """Its subject, body, sender and date. Attachments are left out."""
    message: Any = email.message_from_bytes(content.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default)
    sent = getattr(message["date"], "datetime", None)
    return {
        "title": str(message["subject"] or ""),
        "text": _body(message, encoding),
        "from": str(message["from"] or ""),
        "date": sent and sent.replace(tzinfo=None),  # by the sender's clock
    }


def read_mailbox(source: Source) -> Iterator[dict[str, Any]]:
    before, *messages = re.split(MAILBOX_SEPARATOR, source.read_bytes())
    if before.strip():
        raise InputError(f"{source.name} is not an mbox file: it does not start with a 'From' line")
    for number, content in enumerate(messages, 1):
        try:
            yield read_message(content, source.encoding)
        except (ValueError, LookupError, AttributeError, TypeError, RecursionError) as error:
            raise InputError(f"{source.name}, message {number}: cannot be read ({error})") from None
