"""Following targets through the user's own video: `figtrack track`."""
