"""From the answers of several people to one answer that can stand as gold."""
