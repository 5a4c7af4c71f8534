"""sidesxl new STUDY --from FILE...: a proposed study as commented TOML."""

import json
from collections.abc import Iterator

from sidesxl.model.inputs import inputs
from sidesxl.readers.proposal import Keys, Proposal
from sidesxl.readers.proposal.recognise import TO_FILL_IN


def _sections(proposal: Proposal) -> Iterator[tuple[str, Keys]]:
    yield "environment", proposal.environment
    if proposal.truth:
        yield "truth", proposal.truth
    for detector in proposal.detectors:
        tables = {key: value for key, value in detector.items() if isinstance(value, dict)}
        yield "detector", {key: value for key, value in detector.items() if key not in tables}
        yield from ((f"detector.{kind}", keys) for kind, keys in tables.items())


def open_keys(proposal: Proposal) -> list[str]:
    """The dotted keys that the user has yet to fill in."""
    keys = (
        f"{s}.{k}" for s, keys in _sections(proposal) for k, v in keys.items() if v == TO_FILL_IN
    )
    return list(dict.fromkeys(keys))


def as_toml(proposal: Proposal) -> bytes:
    """The study's text, with a hint above each value that the user must fill in."""
    lines = [f"# {' '.join(remark.split())}" for remark in proposal.remarks]
    lines += ['# Put your own figure in place of each "", then run: sidesxl report FILE -o out']
    for section, keys in _sections(proposal):
        lines += ["", "[[detector]]" if section == "detector" else f"[{section}]"]
        for key, value in keys.items():
            if value == TO_FILL_IN:
                asked = inputs()[f"{section}.{key}"]
                lines.append(f"# {asked.label}. {asked.hint}")
            lines.append(f"{key} = {json.dumps(value, ensure_ascii=False)}")
        if section == "environment":
            lines += ["# If you like:", "# analyst_hours_per_day = ", '# currency = "€"']
    return "\n".join([*lines, ""]).encode(errors="replace")
