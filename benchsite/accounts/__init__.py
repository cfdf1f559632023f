"""Users, projects, members and credentials."""
