"""Topics as a user types them: by number, or by a name, which may hold commas or be a number itself."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from octis_atm.fitted.model import Fitted


def topic_in(fitted: "Fitted", text: str) -> int:
    text = text.strip()
    is_number = text.isdecimal() and (int(text) < fitted.num_topics or text not in fitted.names)
    return fitted.check_topic(int(text) if is_number else text)


def topics_in(fitted: "Fitted", text: str) -> list[int]:
    """From a list with commas, in which the longest names are taken first."""
    from octis_atm.text.characters import fold

    def pieces_of(listed: str) -> tuple[str, ...]:
        return tuple(fold(piece).strip() for piece in listed.split(","))

    names = {pieces_of(name): topic for topic, name in enumerate(fitted.names)}
    pieces, topics, start = pieces_of(text), [], 0
    while start < len(pieces):
        end = next((end for end in range(len(pieces), start + 1, -1) if pieces[start:end] in names), start + 1)
        topics.append(names[pieces[start:end]] if end > start + 1 else topic_in(fitted, text.split(",")[start]))
        start = end
    return topics
