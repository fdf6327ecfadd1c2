"""`research grid`: every question of every file. It is a batch whose rows are the grid's cells, file by file."""
