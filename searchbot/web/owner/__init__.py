"""What only the owner sees: crawl history, the report and explanations."""
