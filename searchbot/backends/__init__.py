"""How an engine stores and finds documents."""
