"""Records what a person decides about reviews, lateness, attempts and work on paper."""
