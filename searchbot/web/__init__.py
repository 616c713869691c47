"""The search page, its JSON API and the owner's view."""
