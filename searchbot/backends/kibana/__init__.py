"""What Kibana needs to show a profile, and how it gets there."""
