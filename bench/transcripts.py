"""Times a first and a second reading of made-up transcripts, 1 GB of them by default. Needs Linux or macOS.

Three in four are Claude Code's and the rest Codex's. One call in four is an edit, and most bytes are the output of
tools. Some of the edits are committed, so that matching is timed too.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from speed import Contender

Record = dict[str, object]
START = 1_767_225_600
HOUR = 3600
CALLS = 300
COMMITTED_CONVERSATIONS = 100


class Conversation:
    def __init__(self, number: int, checkout: Path) -> None:
        self.number = number
        self.checkout = checkout
        self.random = random.Random(number)
        self.time = datetime.fromtimestamp(START + number * HOUR, UTC).isoformat()
        self.path = f"src/part{number}/mod.rs"
        self.output = self.code(100)
        self.edits = {call: self.code(12) for call in range(0, CALLS, 4)}

    def code(self, lines: int) -> str:
        bits = self.random.getrandbits
        return "".join(f'    let value_{bits(24):x} = lookup("{bits(32):x}")?;\n' for _ in range(lines))

    def as_claude(self) -> Iterator[Record]:
        common = {"timestamp": self.time, "cwd": str(self.checkout), "sessionId": str(self.number)}
        usage = {"input_tokens": 3, "output_tokens": 200, "cache_read_input_tokens": 50_000}
        for call in range(CALLS):
            key = f"{self.number}-{call}"
            use: Record = {"type": "tool_use", "id": key, "name": "Bash", "input": {"command": "cargo test"}}
            outcome: Record = {"stdout": self.output}
            if new := self.edits.get(call):
                path = str(self.checkout / self.path)
                use |= {"name": "Edit", "input": {"file_path": path, "old_string": "", "new_string": new}}
                hunk = {"lines": ["+" + line for line in new.splitlines()]}
                outcome = {"filePath": path, "originalFile": self.output, "structuredPatch": [hunk]}
            for block in ({"type": "text", "text": self.output[:400]}, use):
                message = {"id": key, "model": "claude-opus-4-6", "usage": usage, "content": [block]}
                yield {"type": "assistant", "message": message, **common}
            result = {"type": "tool_result", "tool_use_id": key, "content": self.output}
            yield {"type": "user", "message": {"content": [result]}, "toolUseResult": outcome, **common}

    def as_codex(self) -> Iterator[Record]:
        yield self.event("session_meta", {"id": str(self.number), "cwd": str(self.checkout)})
        yield self.event("turn_context", {"model": "gpt-5.4"})
        for call in range(CALLS):
            key = f"{self.number}-{call}"
            use: Record = {"type": "function_call", "name": "exec_command", "arguments": '{"cmd": "cargo test"}'}
            output = self.output
            if new := self.edits.get(call):
                added = "".join(f"+{line}\n" for line in new.splitlines())
                patch = f"*** Begin Patch\n*** Update File: {self.path}\n@@\n{added}*** End Patch"
                use = {"type": "custom_tool_call", "name": "apply_patch", "input": patch}
                output = "Success. Updated the following files:"
            yield self.event("response_item", {**use, "call_id": key})
            yield self.event("response_item", {"type": "function_call_output", "call_id": key, "output": output})
            total = {"input_tokens": 1000 * call + self.number, "output_tokens": 200 * call}
            yield self.event("event_msg", {"type": "token_count", "info": {"total_token_usage": total}})

    def event(self, kind: str, payload: Record) -> Record:
        return {"timestamp": self.time, "type": kind, "payload": payload}

    def as_commit(self) -> str:
        """In the form that `git fast-import` reads."""
        content = "".join(self.edits.values())
        return (
            f"commit refs/heads/main\ncommitter Ann <ann@example.com> {START + self.number * HOUR} +0000\n"
            f"data 3\nAdd\nM 100644 inline {self.path}\ndata {len(content)}\n{content}\n"
        )


def lay_out(home: Path, checkout: Path, size: float) -> int:
    """Writes transcripts of `size` bytes in all, and the repository. Returns how many conversations there are."""
    number = 0
    commits = []
    while size > 0:
        conversation = Conversation(number, checkout)
        is_codex = number % 4 == 3
        folder = home / (".codex/sessions" if is_codex else ".claude/projects/shop")
        folder.mkdir(parents=True, exist_ok=True)
        records = conversation.as_codex() if is_codex else conversation.as_claude()
        size -= (folder / f"{number}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
        if number < COMMITTED_CONVERSATIONS:
            commits.append(conversation.as_commit())
        number += 1
    subprocess.run(["git", "init", "-q", "-b", "main", checkout], check=True)
    subprocess.run(["git", "-C", checkout, "fast-import", "--quiet"], input="".join(commits).encode(), check=True)
    return number


def processor_seconds() -> float:
    """Of all children so far."""
    times = os.times()
    return times.children_user + times.children_system


def time_reading(name: str, command: list[str]) -> None:
    reading = Contender(name, command)
    before = processor_seconds()
    reading.run()
    used = processor_seconds() - before
    print(f"{name} reading: {reading.seconds:.2f} s, {used:.2f} s of processor time, {reading.megabytes:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--megabytes", type=int, default=1000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        conversations = lay_out(home, home / "shop", args.megabytes * 1e6)
        for name in list(os.environ):
            if name.startswith(("XDG_", "CLAUDE_", "CODEX_", "COPILOT_", "GEMINI_", "GIT_REWORK_")):
                del os.environ[name]
        os.environ["HOME"] = str(home)
        command = [args.binary, "transcripts", "--format", "jsonl", str(home / "shop")]
        time_reading("first", command)
        time_reading("second", command)
        records = [json.loads(line) for line in subprocess.check_output(command).splitlines()]
        landed = sum(record["landed"] for record in records)
        print(f"{args.megabytes} MB, {len(records)} of {conversations} conversations listed, {landed} lines landed")


if __name__ == "__main__":
    main()
