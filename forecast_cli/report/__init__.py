"""What people read: the terminal, the plots and the page."""
