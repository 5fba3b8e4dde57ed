"""What Python programs call, and the commands too."""
