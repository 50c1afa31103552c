"""Writes transcripts/src/prices.toml from the price list in a wheel of LiteLLM.

Get the wheel with `pip download --no-deps litellm`.
"""

import argparse
import json
import re
import zipfile
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

Entry = dict[str, Any]
TABLE = Path(__file__).parent.parent / "transcripts/src/prices.toml"
PRICE_LIST = "litellm/model_prices_and_context_window_backup.json"
# By maker, the models that coding agents run, without dated releases and aliases.
WANTED = {
    "anthropic": r"claude-[a-z]+(-\d){1,2}",
    "deepseek": r"deepseek-v[\d.]+(-flash|-pro)?",
    "gemini": r"gemini-[\d.]+-(pro|flash|flash-lite|argon|carbon|hydrogen|neon)(-preview)?",
    "minimax": r"minimax-m[\d.]+(-flash|-lightning)?",
    "moonshot": r"kimi-k[\d.]+(-code|-pro)?",
    "openai": r"(gpt-(4o|4\.1|[5-9](\.\d)?)|o[34])(-(astra|codex|luna|max|mini|nano|pro|sol|terra))*",
    "xai": r"grok-([\d.]+|code-fast-1)",
    "zai": r"glm-[\d.]+(-air|-code|-flash)?",
}
# Their makers no longer list these, so they have the price at Amazon Bedrock or Vertex AI.
RETIRED = {
    "claude-haiku-3-5": "anthropic.claude-3-5-haiku-20241022-v1:0",
    "claude-opus-4": "anthropic.claude-opus-4-20250514-v1:0",
    "claude-opus-4-1": "anthropic.claude-opus-4-1-20250805-v1:0",
    "claude-sonnet-3-7": "anthropic.claude-3-7-sonnet-20250219-v1:0",
    "claude-sonnet-4": "anthropic.claude-sonnet-4-20250514-v1:0",
    "gemini-3-pro": "vertex_ai/gemini-3-pro-preview",
}
FIELDS = {
    "input": "input_cost_per_token",
    "output": "output_cost_per_token",
    "cache_read": "cache_read_input_token_cost",
    "cache_write": "cache_creation_input_token_cost",
    "cache_write_hour": "cache_creation_input_token_cost_above_1hr",
}


def wanted(entries: dict[str, Entry]) -> dict[str, Entry]:
    models = {name: entries[source] for name, source in RETIRED.items()}
    # A preview sorts after its release, whose price wins.
    for source, entry in sorted(entries.items()):
        name = source.rpartition("/")[2].lower()
        pattern = WANTED.get(entry.get("litellm_provider", ""))
        if pattern and re.fullmatch(pattern, name) and entry.get(FIELDS["input"]):
            models.setdefault(name.removesuffix("-preview"), entry)
    return models


def prices(entry: Entry, suffix: str = "") -> Iterator[str]:
    for field, source in FIELDS.items():
        if price := entry.get(source + suffix):
            yield f"{field} = {round(price * 1e6, 6)}"


def fast_factor(entry: Entry) -> float | None:
    """What the fast mode multiplies prices by, if that is the same for input and output."""
    if entry["litellm_provider"] == "openai":
        sources = (FIELDS["input"], FIELDS["output"])
        factors = {round(entry.get(f"{source}_priority", 0) / entry[source], 2) for source in sources}
        return (factors.pop() or None) if len(factors) == 1 else None
    factor = entry.get("provider_specific_entry", {}).get("fast")
    return float(factor) if factor else None


def line(name: str, entry: Entry) -> str:
    parts = list(prices(entry))
    if factor := fast_factor(entry):
        parts.append(f"fast = {factor}")
    for key in entry:
        if long := re.fullmatch(r"input_cost_per_token(_above_(\d+)k_tokens)", key):
            parts.append(f"long = {{ over = {long[2]}000, {', '.join(prices(entry, long[1]))} }}")
    return f'"{name}" = {{ {", ".join(parts)} }}\n'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    wheel = parser.parse_args().wheel
    with zipfile.ZipFile(wheel) as archive:
        models = wanted(json.loads(archive.read(PRICE_LIST)))
    heading = (
        f"# US dollars for a million tokens, from the price list of LiteLLM {wheel.name.split('-')[1]} (MIT licence).\n"
        "# Written by scripts/write_prices.py.\n"
        f'date = "{date.today()}"\n\n[models]\n'
    )
    TABLE.write_text(heading + "".join(line(name, entry) for name, entry in sorted(models.items())))


if __name__ == "__main__":
    main()
