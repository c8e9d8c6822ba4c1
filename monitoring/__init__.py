"""Stories, watchlists, alerts and trends."""
