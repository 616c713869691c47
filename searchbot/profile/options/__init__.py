"""The keys of profile.yml."""
