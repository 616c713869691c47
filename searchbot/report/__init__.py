"""What the rules and the ledger tell a site's owner: check, explain and report."""
