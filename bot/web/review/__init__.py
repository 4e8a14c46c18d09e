"""The moderators' pages. `router.review_routes` gives them to the web app."""
