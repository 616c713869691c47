"""The searchbot command. Each module adds its arguments, and imports what is slow only when it runs."""
