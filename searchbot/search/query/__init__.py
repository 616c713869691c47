"""What a search string means: one syntax tree for both back ends."""
