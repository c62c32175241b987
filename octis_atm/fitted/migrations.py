"""Models saved in earlier formats, rewritten in memory as the current one."""

from typing import Any

import numpy as np

from octis_atm.formats.container import json_array

Stored = tuple[dict[str, Any], dict[str, np.ndarray]]


def from_format_1(manifest: dict[str, Any], arrays: dict[str, np.ndarray]) -> Stored:
    settings = manifest["settings"]
    arrays["shares"] = arrays.pop("topic_shares")
    arrays["topic_of_part"] = np.arange(len(arrays["topics"]))
    arrays["text"] = json_array({"name": manifest["tokens"]})
    if manifest["kind"] == "atm":
        inference = {"name": "WordVotes", "tf_power": settings["tf_power"]}
        arrays["inference.votes"] = arrays.pop("word_votes")
    elif manifest["kind"] == "lem":
        inference = {"name": "EventMixture"}
        arrays |= {"inference.words": arrays["topics"], "inference.sizes": arrays.pop("event_sizes")}
    else:
        inference = {"name": "Encoder", "activation": settings["activation"], "bow_norm": settings["bow_norm"]}
        for name in [name for name in arrays if name.endswith((".weight", ".bias"))]:
            arrays["inference." + name.replace(".", "_")] = arrays.pop(name)
    return manifest | {"inference": inference, "text_columns": []}, arrays
