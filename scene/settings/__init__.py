"""The settings that Wheelcaster stores in a .blend file."""
