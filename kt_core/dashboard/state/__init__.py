"""What the server and each tab remember between clicks."""
