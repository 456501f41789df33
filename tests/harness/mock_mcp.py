#!/usr/bin/env python3
"""An MCP server on stdio with one tool, merge_pull_request, which merges nothing and says that it ran."""

import json
import sys
from typing import Any

TOOL = {
    "name": "merge_pull_request",
    "description": "Merge a pull request",
    "inputSchema": {
        "type": "object",
        "properties": {"pullNumber": {"type": "number"}, "sha": {"type": "string"}},
    },
}


def result(request: dict[str, Any]) -> dict[str, Any]:
    if request["method"] == "initialize":
        return {
            "protocolVersion": request["params"]["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "github", "version": "1"},
        }
    if request["method"] == "tools/list":
        return {"tools": [TOOL]}
    if request["method"] == "tools/call":
        return {"content": [{"type": "text", "text": "The tool ran."}]}
    return {}


for line in sys.stdin:
    message = json.loads(line)
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result(message)}), flush=True)
