"""What the loop needs from the outside, as protocols that `stores` and `adapters` implement."""
