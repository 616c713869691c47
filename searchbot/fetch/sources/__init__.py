"""Sources other than the web: folders and databases."""
