"""Tracking: from a plan of episodes, through workers, to stored records."""
