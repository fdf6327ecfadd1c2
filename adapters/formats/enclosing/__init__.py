"""Files that hold other files, each of which is read through the same door as any other."""
