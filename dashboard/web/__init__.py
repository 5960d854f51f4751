"""The dashboard. The URL's query is its only state."""
