"""Results in the forms that people read. Retrieved text is data, and stays text in each of them."""
