"""The computer that this runs on: its device, cores, allocator and terminal."""
