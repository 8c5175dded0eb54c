"""Lends the official Python MCP client to a test: a JSON request a line in, its answer out."""

import asyncio
import json
import sys
from contextlib import AsyncExitStack

from mcp import Client, MCPError, StdioServerParameters, types


def say(**message):
    print(json.dumps(message), flush=True)


def plain(model):
    return model.model_dump(mode="json", by_alias=True, exclude_none=True)


async def main(server, mode, answer):
    async def on_prompt(_context, params):
        say(method="prompt", params=plain(params))
        return types.ElicitResult(**answer)

    async def on_message(message):
        if isinstance(message, types.ToolListChangedNotification):
            say(method="changed")

    async with AsyncExitStack() as stack:
        client = await stack.enter_async_context(
            Client(
                StdioServerParameters(**server),
                mode=mode,
                message_handler=on_message,
                elicitation_callback=on_prompt if answer else None,
            )
        )
        if mode != "legacy":
            await stack.enter_async_context(client.listen(tools_list_changed=True))
        while line := await asyncio.to_thread(sys.stdin.readline):
            request = json.loads(line)
            try:
                result = await getattr(client, request["method"])(**request["params"])
                say(id=request["id"], result=plain(result))
            except MCPError as error:
                say(id=request["id"], error=plain(error.error))


asyncio.run(main(**json.loads(sys.argv[1])))
