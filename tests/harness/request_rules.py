"""What the model APIs are documented or reported to reject with a 400.

The mock refuses the same, so that a test cannot pass on a request that no real API would take.
These are the rules that a reviewer's flags, tools or schemas could break, and not all that exist.
"""

import re
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]

TOOL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
GEMINI_TOOL_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.:-]{0,63}")


def fault(path: str, body: Json) -> str | None:
    """The first rule that a request breaks."""
    if path.endswith("/messages"):
        return next(anthropic(body), None)
    if path.endswith("/responses"):
        return next(responses(body), None)
    if path.endswith("/chat/completions"):
        return next(chat(body), None)
    return next(gemini(body), None)


def anthropic(body: Json) -> Iterator[str]:
    for tool in body.get("tools", []):
        if not TOOL_NAME.fullmatch(tool["name"]):
            yield "tools.custom.name: String should match pattern"
        schema = tool.get("input_schema", {"type": "object"})
        if schema.get("type") != "object" or schema.keys() & {"oneOf", "anyOf", "allOf"}:
            yield "input_schema must be an object, with no oneOf, allOf or anyOf at the top level"
    if body.get("output_config", {}).get("effort", "high") not in ("low", "medium", "high", "xhigh", "max"):
        yield "output_config.effort: no such level"


def responses(body: Json) -> Iterator[str]:
    output = body.get("text", {}).get("format", {})
    if output.get("strict"):
        yield from strict(output["schema"])
    for tool in body.get("tools") or []:
        if tool.get("type") == "function":
            yield from function(tool)


def chat(body: Json) -> Iterator[str]:
    if body.get("tools") == []:
        yield "Invalid 'tools': empty array. Expected an array with minimum length 1"
    if body.get("tool_choice") and not body.get("tools"):
        yield "'tool_choice' is only allowed when 'tools' are specified"
    output = body.get("response_format", {}).get("json_schema", {})
    if output.get("strict"):
        yield from strict(output["schema"])
    for tool in body.get("tools") or []:
        if tool.get("type") == "function":
            yield from function(tool["function"])


def function(tool: Json) -> Iterator[str]:
    if not TOOL_NAME.fullmatch(tool["name"]):
        yield "Invalid 'tools.name': string does not match pattern"
    if tool.get("strict"):
        yield from strict(tool["parameters"])


def strict(schema: Json) -> Iterator[str]:
    """OpenAI's structured outputs: every property is required, and no other is allowed."""
    properties = schema.get("properties", {})
    if schema.get("type") == "object":
        if schema.get("additionalProperties") is not False:
            yield "Invalid schema: 'additionalProperties' is required to be supplied and to be false"
        if set(schema.get("required", [])) != set(properties):
            yield "Invalid schema: 'required' is required to include every key in properties"
    for child in properties.values():
        yield from strict(child)
    if "items" in schema:
        yield from strict(schema["items"])


def gemini(body: Json) -> Iterator[str]:
    for tool in body.get("tools", []):
        if tool.get("functionDeclarations") == [] and len(tool) == 1:
            yield "tools[0].tool_type: required one_of 'tool_type' must have one initialized field"
        for declaration in tool.get("functionDeclarations", []):
            if not GEMINI_TOOL_NAME.fullmatch(declaration["name"]):
                yield "function_declarations.name: Invalid function name"
    thinking = body.get("generationConfig", {}).get("thinkingConfig", {})
    if "thinkingLevel" in thinking and "thinkingBudget" in thinking:
        yield "You can only set only one of thinking budget and thinking level"
