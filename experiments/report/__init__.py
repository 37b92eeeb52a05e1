"""What is made from the score table: text, plots, exports and the HTML page."""
