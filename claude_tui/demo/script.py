"""Writes a session record by record, as the client would."""

import json
import os
import random
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from claude_tui.store.folder_names import folder_name
from claude_tui.store.values import Json

VERSION, MODEL = "2.1.251", "claude-opus-5"
_FLOOR = 17_000  # tokens of instructions that every session begins with


def stamp(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds")[:-6] + "Z"


def encode(record: Json) -> bytes:
    text = json.dumps(record, ensure_ascii=False, separators=(",", ":"))
    return text.encode("utf-8", "backslashreplace") + b"\n"


class Script:
    def __init__(self, cwd: str, start: float, seed: object, session: str = "") -> None:
        self.random = random.Random(str(seed))
        self.cwd, self.time, self.session = cwd, start, session or self.new_uuid()
        self.model = MODEL
        self.version = VERSION
        self.mode = "default"
        self.agent = ""
        self.slug = ""
        self.records: list[Json] = []
        self.logged: list[Json] = []  # its lines for the prompt log
        self.parent: str | None = None
        self._context, self._turn_began, self._written = 0, start, 0

    def new_uuid(self) -> str:
        return str(uuid.UUID(int=self.random.getrandbits(128), version=4))

    def new_id(self, prefix: str) -> str:
        return f"{prefix}{self.random.getrandbits(68):017x}"

    @property
    def path(self) -> str:
        name = f"{self.session}/subagents/agent-{self.agent}" if self.agent else self.session
        return f"projects/{folder_name(self.cwd)}/{name}.jsonl"

    def note(self, kind: str, **fields: object) -> Self:
        """A record outside the chain of turns."""
        self.records.append({"type": kind, **fields, "sessionId": self.session})
        return self

    def link(self, kind: str, **fields: object) -> Self:
        """A record in the chain of turns."""
        self.time += self.random.uniform(0.5, 9)
        record = {"parentUuid": self.parent, "isSidechain": bool(self.agent), "type": kind}
        record |= {"uuid": (own := self.new_uuid()), "timestamp": stamp(self.time), "cwd": self.cwd}
        record |= {"sessionId": self.session, "version": self.version, "gitBranch": "main"}
        optional = {"agentId": self.agent, "slug": self.slug}
        self.records.append(
            record | {key: value for key, value in optional.items() if value} | fields
        )
        self.parent = own
        return self

    def user(self, content: object, **fields: object) -> Self:
        return self.link("user", message={"role": "user", "content": content}, **fields)

    def log(self, text: str) -> Self:
        entry = {"display": text, "pastedContents": {}, "timestamp": int(self.time * 1000)}
        self.logged.append(entry | {"project": self.cwd, "sessionId": self.session})
        return self

    def prompt(self, text: str, **fields: object) -> Self:
        self.user(text, permissionMode=self.mode, **fields)
        self._turn_began = self.time
        return self if self.agent else self.log(text)

    def respond(
        self, *blocks: Json, usage: Json | None = None, id: str = "", **fields: object
    ) -> Self:
        """One response, which the client writes as one record for each block."""
        written = self.random.randint(200, 2600) + (0 if self._context else _FLOOR)
        usage = usage or {
            "input_tokens": self.random.randint(2, 40),
            "cache_creation_input_tokens": written,
            "cache_read_input_tokens": self._context,
            "output_tokens": self.random.randint(40, 700),
        }
        self._context += written
        message = {"model": self.model, "id": id or self.new_id("msg_"), "role": "assistant"}
        for block in blocks:
            self.link("assistant", message=message | {"content": [block], "usage": usage}, **fields)
        return self

    def reply(self, text: str, thinking: str = "") -> Self:
        thought = [{"type": "thinking", "thinking": thinking, "signature": "c2ln"}] * bool(thinking)
        return self.respond(*thought, {"type": "text", "text": text})

    def call(self, name: str, given: Json) -> str:
        id = self.new_id("toolu_")
        self.respond({"type": "tool_use", "id": id, "name": name, "input": given})
        return id

    def result(
        self, call: str, output: object, details: object = None, failed: bool = False
    ) -> Self:
        block = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
        return self.user([block], toolUseResult=details)

    def tool(self, name: str, given: Json, output: object, details: object = None) -> Self:
        return self.result(self.call(name, given), output, details)

    def bash(self, command: str, output: str, code: int = 0) -> Self:
        call = self.call("Bash", {"command": command})
        if code:
            return self.result(call, f"Exit code {code}\n{output}", f"Error: {output}", failed=True)
        return self.result(call, output, {"stdout": output, "stderr": "", "interrupted": False})

    def read(self, name: str, content: str) -> Self:
        path, lines = f"{self.cwd}/{name}", enumerate(content.splitlines(), 1)
        details = {"type": "text", "file": {"filePath": path, "content": content}}
        return self.tool(
            "Read", {"file_path": path}, "\n".join(f"{n}\t{x}" for n, x in lines), details
        )

    def edit(self, name: str, old: str, new: str, line: int = 1) -> Self:
        path, before, after = f"{self.cwd}/{name}", old.splitlines(), new.splitlines()
        lines = [f"-{text}" for text in before] + [f"+{text}" for text in after]
        hunk = {"oldStart": line, "oldLines": len(before), "newStart": line, "newLines": len(after)}
        details = {"filePath": path, "oldString": old, "newString": new}
        given = {"file_path": path, "old_string": old, "new_string": new}
        done = f"The file {path} has been updated."
        return self.tool(
            "Edit", given, done, details | {"structuredPatch": [hunk | {"lines": lines}]}
        )

    def command(self, name: str, arguments: str = "", output: str = "") -> Self:
        self.user(f"<command-name>{name}</command-name>\n<command-args>{arguments}</command-args>")
        self.log(f"{name} {arguments}".strip())
        return self.user(f"<local-command-stdout>{output}</local-command-stdout>")

    def shell(self, command: str, output: str) -> Self:
        self.user(f"<bash-input>{command}</bash-input>").log(f"!{command}")
        return self.user(f"<bash-stdout>{output}</bash-stdout><bash-stderr></bash-stderr>")

    def attach(self, kind: str, **fields: object) -> Self:
        return self.link("attachment", attachment={"type": kind, **fields})

    def compact(self, summary: str) -> Self:
        about = {"trigger": "auto", "preTokens": self._context}
        self.link("system", subtype="compact_boundary", parentUuid=None, compactMetadata=about)
        self._context = 0
        return self.user(summary, isCompactSummary=True)

    def end_turn(self) -> Self:
        took = round(1000 * (self.time - self._turn_began))
        self.link("system", subtype="turn_duration", durationMs=took)
        return self.note("permission-mode", permissionMode=self.mode)

    def subagent(self, description: str, brief: str, answer: str) -> "Script":
        """Calls one here, and gives its own script with the brief in it."""
        agent = Script(self.cwd, self.time, self.random.random(), self.session)
        agent.agent = self.new_id("a")[:17]
        agent.model = "claude-haiku-4-5"
        agent.version = self.version
        given = {"subagent_type": "Explore", "description": description, "prompt": brief}
        self.tool("Agent", given, answer, {"status": "completed", "agentId": agent.agent})
        return agent.prompt(brief)

    def save(self, root: Path, count: int | None = None) -> Path:
        """Append what is not yet written, or so many records of it, dated as the last one."""
        path, records = root / self.path, self.records[self._written :][:count]
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.writelines(map(encode, records))
        self._written += len(records)
        os.utime(path, (self.time, self.time))
        return path

    @property
    def unsaved(self) -> list[Json]:
        return self.records[self._written :]
