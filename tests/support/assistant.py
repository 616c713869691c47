"""Call `searchbot mcp` through the SDK's own client."""

import asyncio
import json
import re
from pathlib import Path

from mcp import Client, StdioServerParameters

from tests.support.project import BIN

MANUAL = Path(__file__).parents[2] / "docs" / "assistants.md"


def call(project, calls, *options):
    """The tools and the results of these calls. The server is started as the manual says, from another folder."""
    (entry,) = json.loads(re.search("```json\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1])["mcpServers"].values()
    arguments = [*(word.replace("/srv/search/config/abc", str(project.profile)) for word in entry["args"]), *options]
    server = StdioServerParameters(command=str(BIN / "searchbot"), args=arguments, env=project.environment, cwd="/")

    async def session():
        async with Client(server) as client:
            results = [await client.call_tool(*each) for each in calls]
            answers = [one.content[0].text if one.is_error else one.structured_content for one in results]
            return (await client.list_tools()).tools, answers

    return asyncio.run(session())
