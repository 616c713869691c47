"""Logins, proxies, private authorities and private addresses."""
