"""The MCP server, through which an assistant searches and reads the index."""
