"""What a query means, and what ranks first."""
