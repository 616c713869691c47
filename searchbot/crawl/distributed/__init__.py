"""What many workers on one ledger share."""
